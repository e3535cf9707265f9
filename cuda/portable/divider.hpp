// A GPU has no instruction that divides. This turns division by one number into a multiplication.
#pragma once

#include <bit>
#include <cstdint>

namespace gpujpeg::cuda {

/// Exact for dividends below 2^30 (Granlund and Montgomery).
struct Divider {
  uint32_t divisor;
  uint32_t factor;
  uint32_t shift;

  static constexpr Divider by(uint32_t divisor) {
    const uint32_t shift = 30 + std::bit_width(divisor - 1);
    return {divisor, static_cast<uint32_t>(((uint64_t{1} << shift) - 1) / divisor + 1), shift};
  }

  constexpr uint32_t quotient(uint32_t dividend) const {
    return uint64_t{dividend} * factor >> shift;
  }
  constexpr uint32_t remainder(uint32_t dividend) const {
    return dividend - quotient(dividend) * divisor;
  }
};

}  // namespace gpujpeg::cuda
