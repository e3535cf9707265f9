#include <stdexcept>

#include "kernels.hpp"

namespace {

constexpr int threads_per_row = 256;

__device__ unsigned long long total_squares;

__global__ void draw_rows(Canvas canvas, int frame) {
  const int y = blockIdx.x;
  auto* row = reinterpret_cast<uchar4*>(canvas.pixels + y * canvas.stride_bytes);
  for (int x = threadIdx.x; x < canvas.width; x += blockDim.x) {
    row[x] = make_uchar4(scene(x, y, 0, frame), scene(x, y, 1, frame), scene(x, y, 2, frame), 255);
  }
}

__global__ void compare_rows(Canvas canvas, int frame) {
  const int y = blockIdx.x;
  const std::uint8_t* row = canvas.pixels + y * canvas.stride_bytes;
  unsigned long long squares = 0;
  for (int x = threadIdx.x; x < canvas.width; x += blockDim.x) {
    for (int channel = 0; channel < 3; ++channel) {
      const int difference = row[4 * x + channel] - scene(x, y, channel, frame);
      squares += difference * difference;
    }
  }
  atomicAdd(&total_squares, squares);
}

void check(cudaError_t result) {
  if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
}

}  // namespace

void draw(const Canvas& canvas, int frame) {
  draw_rows<<<canvas.height, threads_per_row>>>(canvas, frame);
  check(cudaGetLastError());
  check(cudaStreamSynchronize(nullptr));
}

double mean_squared_error(const Canvas& canvas, int frame) {
  unsigned long long squares = 0;
  check(cudaMemcpyToSymbol(total_squares, &squares, sizeof squares));
  compare_rows<<<canvas.height, threads_per_row>>>(canvas, frame);
  check(cudaGetLastError());
  check(cudaMemcpyFromSymbol(&squares, total_squares, sizeof squares));
  return squares / (3.0 * canvas.width * canvas.height);
}
