// What a case would cost if nothing had to be computed.
#include <cuda_runtime_api.h>

#include "tools/benchmark/codec/empty_launch.hpp"
#include "tools/benchmark/job.hpp"

namespace gpujpeg::benchmark {
namespace {

void require(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

/// The larger of the case's host buffers crosses PCIe.
class BusCopy final : public Job {
 public:
  BusCopy(const Device& device, const Workload& workload) {
    const bool frame_crosses = workload.layout.memory == Memory::host;
    const Buffer& crossing = frame_crosses ? workload.raw : workload.jpeg;
    from_ = copy_to(device, Memory::host, crossing.bytes());
    to_ = copy_to(device, Memory::device, crossing.bytes());
    if ((workload.task == Task::encode) != frame_crosses) std::swap(from_, to_);
  }

  int run(std::size_t /*frame*/) override {
    require(cudaMemcpyAsync(to_.data(), from_.data(), to_.size(), cudaMemcpyDefault,
                            cudaStreamPerThread));
    require(cudaStreamSynchronize(cudaStreamPerThread));
    return 1;
  }

  std::vector<Buffer> finish() override { return {}; }

 private:
  Buffer from_;
  Buffer to_;
};

class EmptyLaunch final : public Job {
 public:
  explicit EmptyLaunch(const Device& device) : flag_(must(device.allocate(Memory::host, 1))) {}

  int run(std::size_t /*frame*/) override {
    require(launch_and_poll(flag_.data()));
    return 1;
  }

  std::vector<Buffer> finish() override { return {}; }

 private:
  Buffer flag_;
};

}  // namespace

std::unique_ptr<Job> bus_copy_job(const Device& device, const Clip& clip) {
  if (clip[0].is_paced || clip[0].task == Task::patch) return nullptr;
  return std::make_unique<BusCopy>(device, clip[0]);
}

std::unique_ptr<Job> empty_launch_job(const Device& device, const Clip& clip) {
  return clip[0].is_paced ? std::make_unique<EmptyLaunch>(device) : nullptr;
}

}  // namespace gpujpeg::benchmark
