// Rate control's arithmetic: which MCUs are sampled, what a block costs, and which rung fits.
// Both backends use it, so they choose alike.
#pragma once

#include "cuda/portable/ladder.hpp"
#include "cuda/portable/prune.hpp"
#include "cuda/portable/surface.hpp"

namespace gpujpeg::cuda {

/// Pairs of neighbouring MCUs, one from each `stride` pairs. Partners predict each other's DCs.
struct McuSample {
  uint32_t frame_mcus;
  uint32_t stride;

  constexpr uint32_t size() const { return 2 * divide_rounding_up(frame_mcus, 2 * stride); }

  /// The place within a stride is scrambled, so that no regular pattern can hide between samples.
  constexpr uint32_t frame_mcu(uint32_t index) const {
    const uint32_t scrambled = index / 2 * 0x9E3779B1;
    const uint32_t jitter = ((scrambled ^ scrambled >> 15) * 0x85EBCA6B >> 16) * stride >> 16;
    return std::min(2 * (index / 2 * stride + jitter) + index % 2, frame_mcus - 1);
  }
};

/// The block whose DC predicts another's.
struct Predecessor {
  bool is_in_own_mcu;
  int in_mcu;
};

constexpr Predecessor predecessor_of(int in_mcu, int luma_blocks) {
  if (in_mcu >= luma_blocks) return {false, in_mcu};
  return {in_mcu > 0, (in_mcu > 0 ? in_mcu : luma_blocks) - 1};
}

/// A block whose bits are counted at one rung after another, going down.
template <typename Coefficients>
struct CountedBlock : RawBlock<Coefficients> {
  using RawBlock<Coefficients>::coefficients;
  using RawBlock<Coefficients>::nonzero;  ///< Those that no rung so far has made zero.
  int predictor;                          ///< Not yet quantised either.

  /// For a block that only fills its MCU.
  GPUJPEG_DEVICE void flatten() {
    nonzero = {};
    predictor = coefficients[0];
  }

  GPUJPEG_DEVICE uint32_t count_bits(const Quantizers& quantizers, int table,
                                     const SymbolCosts& costs) {
    const auto quantized = [&](int value, int index) -> int {
      return quantized_value(quantize(value, quantizers.of[table][index]));
    };
    const uint32_t dc_bits =
        costs.dc[size_of(quantized(coefficients[0], 0) - quantized(predictor, 0))];
    constexpr int largest_size = CodeTable::ac_sizes - 1;
    uint32_t bits = dc_bits;
    int next = 1;
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      for (uint32_t left = nonzero.halves[half]; left != 0;) {
        // Several at a time and without a branch, so that their loads overlap.
#pragma unroll
        for (int turn = 0; turn < 4; ++turn) {
          const int bit = leading_zeros(left) % 32;
          const uint32_t own = left & 0x80000000U >> bit;  // 0 once none is left.
          left ^= own;
          const int index = 32 * half + bit;
          const int size = size_of(quantized(coefficients[index], index));
          const bool is_coded = own != 0 && size != 0;
          // Boosted chroma can exceed the largest level.
          const int cost = costs.after_zeros((index - next) & 63, std::min(size, largest_size));
          bits += is_coded ? cost : 0;
          next = is_coded ? index + 1 : next;
          nonzero.halves[half] ^= is_coded ? 0 : own;
        }
      }
    }
    if (quantizers.pruning != 0)
      return dc_bits + this->prune(quantizers, table, costs, [](int, int) {}).ac_bits;
    return next < block_size ? bits + costs.ac[end_of_block][0] : bits;
  }
};

/// The rungs that suit a frame. The previous frame's is kept as far as they allow.
struct RungRange {
  int at_least;
  int at_most;

  constexpr Rung after(Rung previous) const {
    return Rung{std::min(std::max(previous.index, at_least), at_most)}.rounded_down();
  }
};

struct RateChoice {
  Rung rung;
  uint64_t sample_bits;  ///< Expected at that rung.
  RungRange range;
};

/// The sample's bits are counted at some rungs, the anchors, and interpolated between them.
struct RateGoal {
  static constexpr int max_anchors = 32;

  McuSample sample;
  int anchor_count;
  Rung anchors[max_anchors];  ///< Ascending, from rung 0 to the highest that is allowed.
  Ladder ladder;
  SymbolCosts costs[2];

  /// The previous rung is kept unless a higher one fits in `climb_bits`, or it exceeds `stay_bits`
  /// itself. The gap between the two is what stops a noisy, still picture from flickering.
  Rung previous;
  uint64_t climb_bits;
  uint64_t stay_bits;

  /// bits(anchor) gives the sample's. It is asked about only a few.
  template <typename Bits>
  GPUJPEG_DEVICE RateChoice choose(const Bits& bits) const {
    const RungRange range{highest_within(bits, climb_bits).index,
                          highest_within(bits, stay_bits).index};
    const Rung rung = range.after(previous);
    const int below = last_anchor([&](int anchor) { return anchors[anchor].index <= rung.index; });
    if (anchors[below].index == rung.index) return {rung, bits(below), range};
    const uint32_t up = anchors[below + 1].index - rung.index;
    const uint32_t down = rung.index - anchors[below].index;
    return {rung, (bits(below) * up + bits(below + 1) * down) / (up + down), range};
  }

 private:
  // The last that passes, or else the first. The one after it has been seen to fail.
  template <typename Test>
  GPUJPEG_DEVICE int last_anchor(const Test& passes) const {
    int anchor = 0;
    for (int step = max_anchors / 2; step > 0; step /= 2) {
      if (anchor + step < anchor_count && passes(anchor + step)) anchor += step;
    }
    return anchor;
  }

  template <typename Bits>
  GPUJPEG_DEVICE Rung highest_within(const Bits& bits, uint64_t limit) const {
    const int below = last_anchor([&](int anchor) { return bits(anchor) <= limit; });
    if (below == anchor_count - 1 || bits(below) > limit) return anchors[below];
    const uint32_t rungs = anchors[below + 1].index - anchors[below].index;
    return {anchors[below].index +
            static_cast<int>((limit - bits(below)) * rungs / (bits(below + 1) - bits(below)))};
  }
};

}  // namespace gpujpeg::cuda
