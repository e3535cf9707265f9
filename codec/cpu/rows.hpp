// What libjpeg lacks, a row at a time: packed formats, video ranges and other matrices.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "cuda/portable/color.hpp"
#include "cuda/portable/surface.hpp"

namespace gpujpeg::cpu {

/// One row of pixels, with each channel's samples side by side.
class PixelRow {
 public:
  /// `chroma_step` pixels (1 or 2) share a chroma sample. Chroma starts out neutral, and
  /// the fourth channel opaque.
  /// There is room to extend each channel to a whole number of MCUs.
  PixelRow(int width, int chroma_step);

  std::uint8_t* samples(int channel) { return channels_[channel].data(); }
  const std::uint8_t* samples(int channel) const { return channels_[channel].data(); }
  int step(int channel) const { return channel == 1 || channel == 2 ? chroma_step_ : 1; }
  int count(int channel) const { return cuda::divide_rounding_up(width_, step(channel)); }

  /// Reads and converts.
  void load(const cuda::Surface& surface, int y, const cuda::ColorTransform& color);
  void store(const cuda::Surface& surface, int y) const;
  void convert(const cuda::ColorTransform& color);

  /// Repeats the last pixel up to `width`.
  void extend(int width);

 private:
  void load_deep(const cuda::Surface& surface, int y, const cuda::ColorTransform& color);
  void load_v210(const std::uint8_t* row, const cuda::ColorTransform& color);

  int width_;
  int chroma_step_;
  std::array<std::vector<std::uint8_t>, 4> channels_;
};

/// One row of a subsampled channel, from the one or two extended rows of pixels that it covers.
/// Its rounding depends on the column that `out` starts in.
void downsample(const PixelRow& upper, const PixelRow& lower, int channel, cuda::Subsampling box,
                std::span<std::uint8_t> out, int first_column = 0);

}  // namespace gpujpeg::cpu
