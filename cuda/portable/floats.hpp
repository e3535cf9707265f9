// Floating point that rounds alike on a GPU and a CPU.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "cuda/portable/qualifiers.hpp"

namespace gpujpeg::cuda {

/// A product that is never fused with a sum that follows.
GPUJPEG_DEVICE double rounded_product(double a, double b) {
#ifdef __CUDA_ARCH__
  return __dmul_rn(a, b);
#else
  const volatile double product = a * b;
  return product;
#endif
}

GPUJPEG_DEVICE uint32_t bits_of(float value) {
#ifdef __CUDA_ARCH__
  return __float_as_uint(value);
#else
  return std::bit_cast<uint32_t>(value);
#endif
}

/// To the nearest, and a tie to the even one.
GPUJPEG_DEVICE uint32_t without_low_bits(uint32_t bits, int count) {
  return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

// These two take any float but a NaN.

GPUJPEG_DEVICE uint16_t bfloat16_bits(float value) { return without_low_bits(bits_of(value), 16); }

GPUJPEG_DEVICE uint16_t float16_bits(float value) {
  constexpr uint32_t infinity = 0x7C00;
  constexpr uint32_t extra_bias = 112U << 23;
  const uint32_t sign = bits_of(value) >> 16 & 0x8000;
  const float size = std::fabs(value);
  // Floats just above a half have the spacing of the smallest float16s.
  if (size < 0x1p-14F) return sign | (bits_of(size + 0.5F) - bits_of(0.5F));
  const uint32_t bits = without_low_bits(bits_of(size) - extra_bias, 13);
  return sign | (bits < infinity ? bits : infinity);
}

}  // namespace gpujpeg::cuda
