#pragma once

#include <cuda_runtime_api.h>

namespace gpujpeg::cuda {

/// Throws DeviceError or OutOfMemory for any status but success.
void check(cudaError_t status, const char* action);

}  // namespace gpujpeg::cuda
