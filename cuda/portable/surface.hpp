// A picture in memory, as the kernels see it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cuda/portable/qualifiers.hpp"

namespace gpujpeg::cuda {

/// How samples are spread over memory, whatever their order and meaning.
enum class Layout {
  planar_420,
  planar_422,
  planar_444,
  semiplanar_420,
  packed_422,
  packed_24,
  packed_32,
  gray,
  planar_411,
  semiplanar_420_deep,  ///< Ten bits at the top of each little-endian 16.
  v210,
};

/// How many pixels share one sample, across and down.
struct Subsampling {
  int x = 1;
  int y = 1;

  constexpr bool operator==(const Subsampling&) const = default;
};

/// "Luma" is channel 0 and "chroma" the other two, in an RGB picture as well.
struct LayoutTraits {
  int channels;
  int luma_step;  ///< Bytes from one sample to the next; 0 where that is no whole number.
  int chroma_step;
  Subsampling chroma;
  bool is_writable = true;  ///< By the decoder. The encoder reads them all.
  int sample_bits = 8;

  constexpr int step(int channel) const { return channel == 0 ? luma_step : chroma_step; }
  constexpr Subsampling subsampling(int channel) const {
    return channel == 0 ? Subsampling{} : chroma;
  }
};

constexpr LayoutTraits traits_of(Layout layout) {
  switch (layout) {
    // clang-format off
    case Layout::planar_420:     return {3, 1, 1, {2, 2}};
    case Layout::planar_422:     return {3, 1, 1, {2, 1}};
    case Layout::planar_444:     return {3, 1, 1, {1, 1}};
    case Layout::semiplanar_420: return {3, 1, 2, {2, 2}};
    case Layout::packed_422:     return {3, 2, 4, {2, 1}};
    case Layout::packed_24:      return {3, 3, 3, {1, 1}};
    case Layout::packed_32:      return {3, 4, 4, {1, 1}};
    case Layout::planar_411:     return {3, 1, 1, {4, 1}, false};
    case Layout::semiplanar_420_deep: return {3, 2, 4, {2, 2}, false, 10};
    case Layout::v210:           return {3, 0, 0, {2, 1}, false, 10};
    case Layout::gray:           break;
      // clang-format on
  }
  return {1, 1, 1, {2, 2}};
}

/// Where the byte that is none of the three channels lies in a packed_32 pixel.
constexpr int fourth_offset(int first, int second, int third) {
  return (0 + 1 + 2 + 3) - first - second - third;
}

struct Channel {
  std::uint8_t* plane;
  std::size_t stride_bytes;
  int offset_bytes;  ///< Of the first sample in a row.

  GPUJPEG_HOST_DEVICE std::uint8_t* row(int y) const { return plane + y * stride_bytes; }
};

struct Surface {
  Layout layout;
  int width;
  int height;
  Channel channels[3];  ///< Y, Cb, Cr or R, G, B.
  bool aligned;         ///< Every run of 8 pixels that starts at a multiple of 8 suits wide loads.
};

/// A packed_32 surface whose every channel is this one's alpha.
constexpr Surface alpha_of(Surface surface) {
  const auto& [first, second, third] = surface.channels;
  const int offset = fourth_offset(first.offset_bytes, second.offset_bytes, third.offset_bytes);
  for (Channel& channel : surface.channels) channel.offset_bytes = offset;
  return surface;
}

/// The alignment that lets `bytes` consecutive bytes move in the fewest loads or stores.
constexpr int access_alignment(int bytes) { return (bytes | 16) & -(bytes | 16); }

template <typename Integer>
constexpr Integer divide_rounding_up(Integer dividend, Integer divisor) {
  return (dividend + divisor - 1) / divisor;
}

template <typename Integer>
constexpr Integer round_up(Integer value, Integer multiple) {
  return divide_rounding_up(value, multiple) * multiple;
}

}  // namespace gpujpeg::cuda
