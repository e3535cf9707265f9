// Where v210 keeps its samples. They come in UYVY's order, ten bits each and three to a
// little-endian word of 32. So four words make a group of six pixels.
#pragma once

#include <cstdint>

#include "cuda/portable/qualifiers.hpp"

namespace gpujpeg::cuda::v210 {

inline constexpr int group_pixels = 6;
inline constexpr int group_bytes = 16;

/// The Y, Cb or Cr sample that covers pixel `x`, from a row at any address.
GPUJPEG_HOST_DEVICE int sample(const std::uint8_t* row, int channel, unsigned x) {
  const unsigned index = channel == 0 ? 2 * x + 1 : x / 2 * 4 + 2 * (channel - 1);
  const unsigned in_word = index % 3;
  const std::uint8_t* low = row + index / 3 * 4 + in_word;
  return (low[1] << 8 | low[0]) >> 2 * in_word & 1023;
}

}  // namespace gpujpeg::cuda::v210
