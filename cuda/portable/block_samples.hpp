// Turns a block's coefficients into samples at any scale, and puts them into a plane.
#pragma once

#include "cuda/portable/dct.hpp"
#include "cuda/portable/resample.hpp"

namespace gpujpeg::cuda {

/// What becomes of each block of one component.
struct BlockScale {
  int dct_side = block_side;  ///< 8, 4, 2 or 1.
  bool is_halved = false;     ///< After the inverse DCT.

  constexpr int side() const { return is_halved ? dct_side / 2 : dct_side; }
};

constexpr int mean_of_four(int sum) { return (sum + 2) >> 2; }

/// They are at the top left. coefficient(row, column) gives a dequantised coefficient.
template <typename Coefficient>
GPUJPEG_DEVICE BlockSamples samples_of(const Coefficient& coefficient, const BlockScale& scale) {
  BlockSamples samples = scale.dct_side == 8   ? inverse_dct<8>(coefficient)
                         : scale.dct_side == 4 ? inverse_dct<4>(coefficient)
                         : scale.dct_side == 2 ? inverse_dct<2>(coefficient)
                                               : inverse_dct<1>(coefficient);
  if (!scale.is_halved) return samples;
#pragma unroll
  for (int y = 0; y < block_side / 2; ++y) {
    const auto& upper = samples[2 * y];
    const auto& lower = samples[2 * y + 1];
    samples[y].words[0] = Bytes<4>::generate([&](int x) {
                            const uint32_t pair = 0x0101U << x % 2 * 16;
                            return mean_of_four(dot_bytes(upper.words[x / 2], pair,
                                                          dot_bytes(lower.words[x / 2], pair, 0)));
                          }).words[0];
  }
  return samples;
}

/// The part of a component that is wanted, and where it goes.
struct BlockTarget {
  SamplePlane plane;
  int left;  ///< Where the plane starts in the component, in samples after scaling.
  int top;
  BlockScale scale;

  /// Blocks are counted from the component's corner.
  constexpr bool wants(int block_x, int block_y) const {
    const int x = block_x * scale.side() - left;
    const int y = block_y * scale.side() - top;
    return x > -scale.side() && y > -scale.side() && x < plane.width && y < plane.height;
  }

  GPUJPEG_DEVICE void store(const BlockSamples& samples, int block_x, int block_y) const {
    const int side = scale.side();
    const int x = block_x * side - left;
    const int y = block_y * side - top;
    if (x < 0 || y < 0 || x + side > plane.width || y + side > plane.height)
      return store_part(samples, x, y);

    uint8_t* to = plane.row(y) + x;
    const bool is_aligned =
        ((reinterpret_cast<uintptr_t>(to) | plane.stride_bytes) & (side - 1)) == 0;
    const auto each_row = [&](int rows, const auto& put) {
#pragma unroll
      for (int row = 0; row < rows; ++row, to += plane.stride_bytes) put(samples[row]);
    };
    if (side == 8 && is_aligned) {
      each_row(8, [&](const Bytes<8>& row) { row.store(to); });
    } else if (side == 4 && is_aligned) {
      each_row(4, [&](const Bytes<8>& row) { Bytes<4>{{row.words[0]}}.store(to); });
    } else if (side == 2) {
      each_row(2, [&](const Bytes<8>& row) {
        to[0] = row[0];
        to[1] = row[1];
      });
    } else if (side == 1) {
      *to = samples[0][0];
    } else {
      store_part(samples, x, y);
    }
  }

 private:
  // The rows move up in turn, which keeps this rare code short and the samples in registers.
  GPUJPEG_DEVICE void store_part(BlockSamples samples, int x, int y) const {
    const int columns = std::min(scale.side(), plane.width - x);
#pragma unroll 1
    for (const int end = std::min(y + scale.side(), plane.height); y < end; ++y) {
      if (y >= 0 && x >= 0 && columns == block_side) {
        samples[0].store_unaligned(plane.row(y) + x);
      } else if (y >= 0) {
        samples[0].store_part(plane.row(y), x, columns);
      }
#pragma unroll
      for (int row = 1; row < block_side; ++row) samples[row - 1] = samples[row];
    }
  }
};

}  // namespace gpujpeg::cuda
