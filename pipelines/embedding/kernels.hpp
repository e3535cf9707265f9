// The application's own GPU work. It runs in the current CUDA context, and is done on return.
#pragma once

#include <cstdint>

/// RGBA in device memory.
struct Canvas {
  std::uint8_t* pixels;
  int stride_bytes;
  int width;
  int height;
};

/// Rings that travel outwards, in one of red, green and blue.
#ifdef __CUDACC__
__host__ __device__
#endif
    inline int
    scene(int x, int y, int channel, int frame) {
  const int phase = ((x * x + y * y) / 4096 - 8 * frame + 170 * channel) & 511;
  return phase < 256 ? phase : 511 - phase;
}

void draw(const Canvas& canvas, int frame);

/// The mean of the squared differences from what draw() gives.
double mean_squared_error(const Canvas& canvas, int frame);
