// Takes the place of the cuda backend in a build without the CUDA Toolkit.
#include "codec/backend.hpp"
#include "codec/failure.hpp"

namespace gpujpeg::detail {

std::shared_ptr<DeviceBackend> open_cuda_device(int /*device_id*/) {
  fail(ErrorKind::device,
       "this build is CPU-only; install the CUDA Toolkit "
       "(https://developer.nvidia.com/cuda-downloads) and build again");
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the real backend keeps `owner`.
std::shared_ptr<DeviceBackend> adopt_cuda_context(CudaContext, std::shared_ptr<void> /*owner*/) {
  return open_cuda_device(0);
}

}  // namespace gpujpeg::detail
