// Takes the place of the cuda backend in a build without the CUDA Toolkit.
#include "codec/backend.hpp"
#include "codec/failure.hpp"

namespace gpujpeg::detail {
namespace {

[[noreturn]] void fail_as_absent() {
  fail(ErrorKind::device,
       "this build is CPU-only; install the CUDA Toolkit "
       "(https://developer.nvidia.com/cuda-downloads) and build again");
}

}  // namespace

std::vector<GpuInfo> list_cuda_devices() { fail_as_absent(); }

std::shared_ptr<DeviceBackend> open_cuda_device(int /*device_id*/) { fail_as_absent(); }

// NOLINTNEXTLINE(performance-unnecessary-value-param): the real backend keeps `owner`.
std::shared_ptr<DeviceBackend> adopt_cuda_context(CudaContext, std::shared_ptr<void> /*owner*/) {
  fail_as_absent();
}

}  // namespace gpujpeg::detail
