#include "tools/benchmark/codec/empty_launch.hpp"

namespace gpujpeg::benchmark {

__global__ void set_flag(volatile unsigned char* flag) { *flag = 1; }

cudaError_t launch_and_poll(volatile unsigned char* flag) {
  *flag = 0;
  set_flag<<<1, 1, 0, cudaStreamPerThread>>>(flag);
  const cudaError_t error = cudaGetLastError();
  while (error == cudaSuccess && *flag == 0) continue;
  return error;
}

}  // namespace gpujpeg::benchmark
