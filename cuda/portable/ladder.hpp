// The quantisation steps of a tuning, at each rung.
#pragma once

#include "cuda/portable/quantize.hpp"
#include "cuda/portable/rung.hpp"

namespace gpujpeg::cuda {

/// Table 0 is luma's and table 1 chroma's. No step grows as the rung rises.
struct Ladder {
  static constexpr int unit_gain = 64;

  /// In zigzag order. For the exact tuning they are the steps of T.81 Annex K.
  uint8_t shapes[2][block_size];
  uint8_t chroma_gains[block_size];  ///< A compact tuning multiplies the coefficients by these.
  bool is_compact;

  /// The exact tuning scales its steps as libjpeg does. The compact one gives both tables a floor
  /// that grows more slowly, and was fitted so that a quality looks the same in the two.
  constexpr int step(Rung rung, int table, int index) const {
    const int scale = rung.per_mille();
    const int shape = shapes[table][index];
    if (!is_compact) return std::clamp((shape * scale + 500) / 1000, 1, 255);
    const int floor = scale * 3 / 2 + 1470 * scale / (scale + 400);  // In 256ths.
    const int fine = table == 0 ? floor + shape * scale / 16 : floor * shape / 16;
    return std::clamp((fine + 128) / 256, 1, 255);
  }

  constexpr float quantizer(Rung rung, int table, int index) const {
    if (!rung.keeps(index)) return 0;
    const int divisor = dct_gain * step(rung, table, index);
    if (!is_compact || table == 0) return quantizer_for(divisor);
    return quantizer_for((divisor * unit_gain + chroma_gains[index] / 2) / chroma_gains[index]);
  }

  /// Above quality 97 the steps can shrink no further, so it prunes less instead.
  constexpr int pruning(Rung rung) const {
    return is_compact ? std::clamp(rung.per_mille(), 1, int{Quantizers::full_pruning}) : 0;
  }

  constexpr Quantizers quantizers(Rung rung) const {
    Quantizers all{.of = {}, .pruning = pruning(rung)};
    for (int table = 0; table < 2; ++table) {
      for (int index = 0; index < block_size; ++index)
        all.of[table][index] = quantizer(rung, table, index);
    }
    return all;
  }
};

}  // namespace gpujpeg::cuda
