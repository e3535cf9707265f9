// The one scale that quality and rate control both move along.
#pragma once

#include <algorithm>

#include "cuda/portable/zigzag.hpp"

namespace gpujpeg::cuda {

/// From rung 64 up, a rung is a quarter of a point of libjpeg's quality. Even quality 1 can be too
/// large, so those below it keep only that many coefficients of each block. Rung 0 is plain grey.
struct Rung {
  static constexpr int per_point = 4;

  int index;

  static constexpr Rung of(double quality) {
    return {static_cast<int>(quality < 1 ? quality * block_size
                                         : block_size + (quality - 1) * per_point)};
  }

  constexpr double quality() const {
    return index < block_size ? index / double{block_size} : quarters() / double{per_point};
  }

  /// RTP can name a whole quality without sending its tables. So fractions are used only near the
  /// ends of the scale, where a whole point changes the size by more than about 5 %.
  constexpr Rung rounded_down() const {
    const bool is_fine = quarters() < 12 * per_point || quarters() > 88 * per_point;
    return {is_fine ? index : index - quarters() % per_point};
  }

  /// libjpeg's scale for the steps.
  constexpr int per_mille() const {
    if (quarters() >= 50 * per_point) return 2000 - 5 * quarters();
    return 10 * (5000 * per_point / quarters());
  }

  constexpr bool keeps(int zigzag_index) const { return zigzag_index < index; }

  constexpr bool operator==(const Rung&) const = default;

 private:
  constexpr int quarters() const { return std::max(index - block_size, 0) + per_point; }
};

}  // namespace gpujpeg::cuda
