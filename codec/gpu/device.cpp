// The cuda backend's device: one CUDA context, with the kernels loaded in it.
#include <mutex>

#include "codec/failure.hpp"
#include "codec/gpu/decode/scan_plan.hpp"
#include "codec/gpu/gpu.hpp"
#include "codec/gpu/queue.hpp"
#include "codec/gpu/resizer.hpp"
#include "codec/gpu/staging.hpp"
#include "cuda/decode/conceal.hpp"
#include "cuda/decode/convert.hpp"
#include "cuda/decode/input.hpp"
#include "cuda/decode/reconstruct.hpp"
#include "cuda/encode/estimate.hpp"
#include "cuda/resize/resize.hpp"

namespace gpujpeg::detail {
namespace {

class CudaDevice final : public DeviceBackend {
 public:
  explicit CudaDevice(gpu::Context context) : context_(std::move(context)) {
    const gpu::Context::Scope scope(context_);
    name_ = cuda::device_properties(cuda::current_device()).name;
    // Here, so that a GPU that cannot run them is refused while there is still a choice of backend.
    cuda::preload_encode_kernel();
    cuda::preload_estimate_kernel();
    cuda::preload_input_kernels();
    cuda::preload_scan_kernel();
    cuda::preload_reconstruct_kernels();
    cuda::preload_convert_kernel();
    cuda::preload_convert_video_kernel();
    cuda::preload_conceal_kernels();
    cuda::preload_resize_kernels();
  }

  Backend backend() const override { return Backend::cuda; }
  std::string name() const override { return name_; }

  Result<Buffer> allocate(Memory memory, std::size_t bytes) const override {
    if (memory == Memory::foreign_device)
      return misuse("a device cannot allocate another's memory");
    return context_.allocate(
        memory == Memory::host ? cuda::MemoryKind::pinned : cuda::MemoryKind::device, bytes);
  }

  void copy(void* destination, const void* source, std::size_t bytes) const override {
    gpu::Queue(context_).run(
        {}, [&](cuda::Stream stream) { cuda::copy_async(destination, source, bytes, stream); });
  }

  SharedEvent record_event(CudaStream stream) const override {
    const gpu::Context::Scope scope(context_);
    SharedEvent event = context_.own(cuda::create_event(cuda::Waiting::spin), cuda::destroy_event);
    cuda::record(event.get(), stream);
    return event;
  }

  void wait_until_idle() const override {
    const gpu::Context::Scope scope(context_);
    cuda::wait_until_idle();
  }

  Status resize(std::span<const Resizing> items, CudaStream stream) const override {
    const std::lock_guard lock(resizing_);
    if (!resizer_) resizer_.emplace(context_);
    return resizer_->resize(items, stream);
  }

  [[gnu::hot]] Status check_reachable(const Image& /*image*/) const override { return success; }

  // Ordinary memory is copied on the calling thread.
  bool can_queue_async(const Image& image, syntax::Bytes jpeg) const override {
    const gpu::Context::Scope scope(context_);
    return (image.memory != Memory::host || gpu::is_pinned(image)) &&
           (jpeg.empty() || gpu::is_pinned(jpeg));
  }

  bool takes_scans(DecodeJob& job) const override { return gpu::suits_kernels(job); }

  MemoryUse memory_needed(const EncodeJob& job) const override {
    return gpu::memory_to_encode(job);
  }

  MemoryUse memory_needed(const DecodeJob& job, bool from_coefficients) const override {
    const gpu::Context::Scope scope(context_);
    return gpu::memory_to_decode(context_, job, from_coefficients);
  }

  std::unique_ptr<EncodeLane> make_encode_lane() const override {
    return gpu::make_encode_lane(context_);
  }

  std::unique_ptr<DecodeLane> make_decode_lane() const override {
    return gpu::make_decode_lane(context_, gatherer_);
  }

 private:
  gpu::Context context_;
  std::string name_;
  std::shared_ptr<gpu::Gatherer> gatherer_ = std::make_shared<gpu::Gatherer>();
  mutable std::mutex resizing_;
  mutable std::optional<gpu::Resizer> resizer_;
};

}  // namespace

CudaStream default_stream() { return cuda::default_stream(); }

Result<std::vector<GpuInfo>> list_cuda_devices() {
  std::vector<GpuInfo> gpus;
  for (int id = 0, count = cuda::device_count(); id < count; ++id) {
    const cuda::DeviceProperties properties = cuda::device_properties(id);
    gpus.push_back({id, properties.name, properties.compute_major, properties.compute_minor,
                    properties.multiprocessors, properties.memory_bytes});
  }
  return gpus;
}

Result<std::shared_ptr<DeviceBackend>> open_cuda_device(int device_id) {
  if (const int count = cuda::device_count(); device_id < 0 || device_id >= count) {
    return error_of(ErrorKind::device, "there is no CUDA device ", device_id, ": this machine has ",
                    count);
  }
  const cuda::Context context = cuda::retain_primary_context(device_id);
  return adopt_cuda_context(
      context, {context, [device_id](void*) { cuda::release_primary_context(device_id); }});
}

Result<std::shared_ptr<DeviceBackend>> adopt_cuda_context(CudaContext context,
                                                          std::shared_ptr<void> owner) {
  return std::shared_ptr<DeviceBackend>(
      std::make_shared<CudaDevice>(gpu::Context(context, std::move(owner))));
}

}  // namespace gpujpeg::detail
