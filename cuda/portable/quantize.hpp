// Division by a quantisation step in one multiply-add, with libjpeg's rounding.
#pragma once

#include <bit>
#include <cstdint>

#include "cuda/portable/qualifiers.hpp"
#include "cuda/portable/zigzag.hpp"

namespace gpujpeg::cuda {

/// The forward DCT gives coefficients that are so many times too large.
inline constexpr int dct_gain = 8;

/// One part in 2^20 too large, so that exact halves round away from zero. Any other quotient of
/// a number below 2^18 is too far from a half to be moved across it.
constexpr float quantizer_for(int divisor) { return (1 + 0x1p-20F) / static_cast<float>(divisor); }

struct alignas(16) Quantizers {
  static constexpr int full_pruning = 60;

  float of[2][block_size];  ///< Luma's and chroma's, in zigzag order.
  int pruning;              ///< How hard prune.hpp works. Only the exact tuning has 0.
};

/// Floats near 1.5 * 2^23 are whole numbers, with the number in their low bits.
inline constexpr float quantized_zero = 0x1.8p23F;

GPUJPEG_DEVICE float quantize(int coefficient, float quantizer) {
#ifdef __CUDA_ARCH__
  return fmaf(static_cast<float>(coefficient), quantizer, quantized_zero);
#else  // The product is exact, and std::fma() can be a slow call.
  return static_cast<float>(coefficient * double{quantizer} + quantized_zero);
#endif
}

GPUJPEG_DEVICE int16_t quantized_value(float quantized) {
#ifdef __CUDA_ARCH__
  return static_cast<int16_t>(__float_as_int(quantized));
#else
  return static_cast<int16_t>(std::bit_cast<int>(quantized));
#endif
}

}  // namespace gpujpeg::cuda
