// Changing a plane's resolution, with libjpeg's filters and its rounding.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "cuda/portable/surface.hpp"

namespace gpujpeg::cuda {

/// One component of a decoded JPEG.
struct SamplePlane {
  std::uint8_t* data;
  std::size_t stride_bytes;
  int width;  ///< Without the padding to whole blocks.
  int height;

  GPUJPEG_HOST_DEVICE std::uint8_t* row(int y) const { return data + y * stride_bytes; }

  /// Edge samples repeat outwards.
  GPUJPEG_HOST_DEVICE int at(int x, int y) const {
    return row(std::clamp(y, 0, height - 1))[std::clamp(x, 0, width - 1)];
  }
};

/// The mean of a box of samples. In a box two wide, halves round down and up in turn.
GPUJPEG_HOST_DEVICE int box_average(int sum, Subsampling box, int column) {
  if (box.x == 1) return box.y == 1 ? sum : (sum + 1) >> 1;
  if (box.x == 4) return (sum + 2) >> 2;
  return (sum + box.y - 1 + (column & 1)) >> box.y;
}

/// A sample doubled along one axis: three parts of the nearer source sample, one of the farther.
GPUJPEG_HOST_DEVICE int interpolate(int near, int far, int position) {
  return (3 * near + far + 1 + (position & 1)) >> 2;
}

/// The same along both axes, from two columns that are already weighted 3:1 but not rounded.
GPUJPEG_HOST_DEVICE int interpolate_columns(int near, int far, int column) {
  return (3 * near + far + 8 - (column & 1)) >> 4;
}

/// Enlarges a plane by whole factors, then shrinks it by 1 or 2 along each axis.
struct Resampling {
  Subsampling up;
  Subsampling down;
  bool only_repeats = false;  ///< To enlarge.

  static constexpr Resampling between(Subsampling from, Subsampling to) {
    const int common_x = from.x % to.x == 0 ? to.x : 1;
    const int common_y = from.y % to.y == 0 ? to.y : 1;
    return {{from.x / common_x, from.y / common_y}, {to.x / common_x, to.y / common_y}};
  }

  constexpr bool operator==(const Resampling&) const = default;
};

/// libjpeg interpolates only when doubling, and only across planes of three columns or more.
GPUJPEG_HOST_DEVICE bool interpolates(const SamplePlane& plane, const Resampling& how) {
  const Subsampling up = how.up;
  return !how.only_repeats && up.y <= 2 && (up.x == 1 ? up.y == 2 : up.x == 2 && plane.width > 2);
}

GPUJPEG_HOST_DEVICE int upsample(const SamplePlane& plane, const Resampling& how, int x, int y) {
  const Subsampling up = how.up;
  if (!interpolates(plane, how)) return plane.at(x / up.x, y / up.y);
  const int far_x = (x >> 1) + (x & 1) * 2 - 1;
  const int far_y = (y >> 1) + (y & 1) * 2 - 1;
  if (up.y == 1) return interpolate(plane.at(x >> 1, y), plane.at(far_x, y), x);
  if (up.x == 1) return interpolate(plane.at(x, y >> 1), plane.at(x, far_y), y);
  const auto column = [&](int at) { return 3 * plane.at(at, y >> 1) + plane.at(at, far_y); };
  return interpolate_columns(column(x >> 1), column(far_x), x);
}

GPUJPEG_HOST_DEVICE int resample(const SamplePlane& plane, const Resampling& how, int x, int y) {
  int sum = 0;
#pragma unroll 1
  for (int row = 0; row < how.down.y; ++row) {
#pragma unroll 1
    for (int column = 0; column < how.down.x; ++column) {
      sum += upsample(plane, how, x * how.down.x + column, y * how.down.y + row);
    }
  }
  return box_average(sum, how.down, x);
}

}  // namespace gpujpeg::cuda
