// The 8x2 pixels that one thread takes through colour conversion and subsampling.
#pragma once

#include <type_traits>

#include "cuda/portable/bytes.hpp"
#include "cuda/portable/color.hpp"
#include "cuda/portable/resample.hpp"

namespace gpujpeg::cuda {

inline constexpr int patch_width = 8;
inline constexpr int patch_height = 2;

using PatchRows = Bytes<patch_width>[patch_height];

/// A chroma sample covers `across` by `down` pixels.
template <int across, int down>
struct Patch {
  static constexpr int chroma_width = patch_width / across;
  static constexpr int chroma_height = patch_height / down;

  PatchRows luma;
  Bytes<chroma_width> chroma[2][chroma_height];  ///< Cb's rows, then Cr's.

  GPUJPEG_DEVICE int chroma_at(int channel, int x, int y) const {
    return chroma[channel][y / down][x / across];
  }
};

/// Chroma that is coarser still is repeated to fit.
template <Layout layout>
using PatchFor = Patch<std::min(traits_of(layout).chroma.x, 2), traits_of(layout).chroma.y>;

template <int across, int down>
GPUJPEG_DEVICE Patch<across, down> convert(const Patch<across, down>& in,
                                           const ColorTransform& color) {
  if (color.kind == ColorTransform::Kind::identity) return in;
  Patch<across, down> out;
#pragma unroll
  for (int y = 0; y < patch_height; ++y) {
    out.luma[y] = Bytes<patch_width>::generate([&](int x) {
      return color.apply(0, in.luma[y][x], in.chroma_at(0, x, y), in.chroma_at(1, x, y));
    });
  }
#pragma unroll
  for (int channel = 0; channel < 2; ++channel) {
#pragma unroll
    for (int y = 0; y < in.chroma_height; ++y) {
      out.chroma[channel][y] = Bytes<patch_width / across>::generate([&](int x) {
        // Only RGB gives luma a weight here, and RGB is never subsampled.
        const int luma = across == 1 ? in.luma[y][x] : 0;
        return color.apply(1 + channel, luma, in.chroma[0][y][x], in.chroma[1][y][x]);
      });
    }
  }
  return out;
}

/// Chroma is repeated to full resolution, then averaged as libjpeg does. Its rounding depends on
/// the column that the result starts in.
template <int to_across, int to_down, int across, int down>
GPUJPEG_DEVICE Patch<to_across, to_down> subsample(const Patch<across, down>& in,
                                                   int first_column = 0) {
  if constexpr (to_across == across && to_down == down) {
    return in;
  } else {
    Patch<to_across, to_down> out{{in.luma[0], in.luma[1]}, {}};
#pragma unroll
    for (int channel = 0; channel < 2; ++channel) {
#pragma unroll
      for (int y = 0; y < out.chroma_height; ++y) {
        out.chroma[channel][y] = Bytes<patch_width / to_across>::generate([&](int x) {
          int sum = 0;
#pragma unroll
          for (int at = 0; at < to_across * to_down; ++at) {
            sum +=
                in.chroma_at(channel, x * to_across + at % to_across, y * to_down + at / to_across);
          }
          return box_average(sum, {to_across, to_down}, first_column + x);
        });
      }
    }
    return out;
  }
}

/// Rows of three-byte pixels are seldom aligned, so that layout has a fast way for those that are
/// not.
constexpr bool has_unaligned_access(Layout layout) { return layout == Layout::packed_24; }

/// Whole patches move in wide accesses where they can; the rest go byte by byte.
template <Layout layout>
GPUJPEG_DEVICE bool allows_wide_access(const Surface& surface, int x) {
  return (surface.aligned || has_unaligned_access(layout)) && x + patch_width <= surface.width;
}

template <Layout layout>
using LayoutConstant = std::integral_constant<Layout, layout>;

enum class Access { read, write };

/// Calls visit(LayoutConstant<layout>{}), so that code can be compiled for each layout.
template <Access access, typename Visit>
GPUJPEG_DEVICE void with_layout(Layout layout, const Visit& visit) {
  switch (layout) {
    // clang-format off
    case Layout::planar_420:     return visit(LayoutConstant<Layout::planar_420>{});
    case Layout::planar_422:     return visit(LayoutConstant<Layout::planar_422>{});
    case Layout::planar_444:     return visit(LayoutConstant<Layout::planar_444>{});
    case Layout::semiplanar_420: return visit(LayoutConstant<Layout::semiplanar_420>{});
    case Layout::packed_422:     return visit(LayoutConstant<Layout::packed_422>{});
    case Layout::packed_24:      return visit(LayoutConstant<Layout::packed_24>{});
    case Layout::packed_32:      return visit(LayoutConstant<Layout::packed_32>{});
    case Layout::gray:           return visit(LayoutConstant<Layout::gray>{});
      // clang-format on
    case Layout::planar_411:  // NOLINT(bugprone-branch-clone): alike only when they are empty.
      if constexpr (access == Access::read) visit(LayoutConstant<Layout::planar_411>{});
      return;
    case Layout::semiplanar_420_deep:
      if constexpr (access == Access::read) visit(LayoutConstant<Layout::semiplanar_420_deep>{});
      return;
    case Layout::v210:
      if constexpr (access == Access::read) visit(LayoutConstant<Layout::v210>{});
  }
}

}  // namespace gpujpeg::cuda
