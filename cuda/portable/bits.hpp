// Single GPU instructions on words, each beside its meaning in plain C++.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "cuda/portable/qualifiers.hpp"

namespace gpujpeg::cuda {

/// Each hex digit of `selector`, lowest first, picks one of the eight bytes of `low` and `high`.
GPUJPEG_DEVICE uint32_t permute(uint32_t low, uint32_t high, uint32_t selector) {
#ifdef __CUDA_ARCH__
  return __byte_perm(low, high, selector);
#else
  const uint64_t bytes = uint64_t{high} << 32 | low;
  uint32_t result = 0;
  for (int at = 0; at < 4; ++at) result |= (bytes >> (selector >> 4 * at & 7) * 8 & 255) << 8 * at;
  return result;
#endif
}

GPUJPEG_DEVICE int byte_of(uint32_t word, int index) { return permute(word, 0, 0x4440 + index); }
GPUJPEG_DEVICE uint32_t swap_bytes(uint32_t word) { return permute(word, 0, 0x0123); }

/// Four values, each clamped to a byte; the first is the lowest.
GPUJPEG_DEVICE uint32_t pack_clamped(int first, int second, int third, int fourth) {
#ifdef __CUDA_ARCH__
  uint32_t word;
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, 0;" : "=r"(word) : "r"(fourth), "r"(third));
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;" : "+r"(word) : "r"(second), "r"(first));
  return word;
#else
  const auto byte = [](int value) { return static_cast<uint32_t>(std::clamp(value, 0, 255)); };
  return byte(first) | byte(second) << 8 | byte(third) << 16 | byte(fourth) << 24;
#endif
}

/// The high word of high:low after a left shift by `bits` modulo 32.
GPUJPEG_DEVICE uint32_t funnel_left(uint32_t high, uint32_t low, uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __funnelshift_l(low, high, bits);
#else
  return (uint64_t{high} << 32 | low) << bits % 32 >> 32;
#endif
}

/// The low word of high:low after a right shift by `bits` modulo 32.
GPUJPEG_DEVICE uint32_t funnel_right(uint32_t high, uint32_t low, uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __funnelshift_r(low, high, bits);
#else
  return (uint64_t{high} << 32 | low) >> bits % 32;
#endif
}

GPUJPEG_DEVICE int leading_zeros(uint32_t word) {
#ifdef __CUDA_ARCH__
  return __clz(word);
#else
  return std::countl_zero(word);
#endif
}

GPUJPEG_DEVICE int count_ones(uint32_t word) {
#ifdef __CUDA_ARCH__
  return __popc(word);
#else
  return std::popcount(word);
#endif
}

GPUJPEG_DEVICE int trailing_zeros(uint32_t word) { return count_ones(~word & (word - 1)); }

/// `bits` is below 32.
GPUJPEG_DEVICE uint32_t low_mask(int bits) { return (1U << bits) - 1; }

/// Bit i is set where byte i of `word` is 0xFF.
GPUJPEG_DEVICE uint32_t ff_bytes(uint32_t word) {
  const uint32_t top_bits = ((word & 0x7F7F7F7F) + 0x01010101) & word & 0x80808080;
  return top_bits * 0x00204081 >> 28;
}

/// `*address` if `wanted` is not 0, else `otherwise`. An `if` would branch, which costs more than
/// the load.
GPUJPEG_DEVICE uint32_t load_if(uint32_t wanted, const uint32_t* address, uint32_t otherwise) {
#ifdef __CUDA_ARCH__
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global.u32 %0, [%1]; }"
               : "+r"(otherwise)
               : "l"(address), "r"(wanted));
  return otherwise;
#else
  return wanted != 0 ? *address : otherwise;
#endif
}

GPUJPEG_DEVICE void store_if(bool wanted, uint32_t* address, uint32_t value) {
#ifdef __CUDA_ARCH__
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p st.global.u32 [%0], %1; }"
               :
               : "l"(address), "r"(value), "r"(wanted ? 1 : 0));
#else
  if (wanted) *address = value;
#endif
}

/// `sum` plus the products of two words' unsigned bytes.
GPUJPEG_DEVICE int dot_bytes(uint32_t first, uint32_t second, int sum) {
#ifdef __CUDA_ARCH__
  return __dp4a(first, second, static_cast<uint32_t>(sum));
#else
  for (int at = 0; at < 4; ++at) sum += byte_of(first, at) * byte_of(second, at);
  return sum;
#endif
}

/// `sum` plus the four signed bytes of `samples`, each times its 16-bit weight.
GPUJPEG_DEVICE int weighted_sum(uint32_t samples, const int* weights, int sum) {
#ifdef __CUDA_ARCH__
  const auto pair = [&](int at) { return (weights[at] & 0xFFFF) | weights[at + 1] << 16; };
  const int bytes = samples;
  return __dp2a_hi(pair(2), bytes, __dp2a_lo(pair(0), bytes, sum));
#else
  for (int at = 0; at < 4; ++at) sum += static_cast<int8_t>(samples >> 8 * at) * weights[at];
  return sum;
#endif
}

}  // namespace gpujpeg::cuda
