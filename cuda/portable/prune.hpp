// The compact tuning's pass over a block: it lowers each level that costs more bits than it is
// worth. All that it decides on are whole numbers, so both backends decide alike.
#pragma once

#include <cmath>

#include "cuda/portable/dct.hpp"
#include "cuda/portable/huffman_encode.hpp"
#include "cuda/portable/quantize.hpp"

namespace gpujpeg::cuda {

/// The bits that each symbol takes, with its value and the stuffing that it is likely to cause.
struct alignas(16) SymbolCosts {
  uint8_t dc[CodeTable::dc_sizes];
  uint8_t ac[16][CodeTable::ac_sizes];

  GPUJPEG_DEVICE int after_zeros(uint32_t run, int size) const {
    return static_cast<int>(run / 16) * ac[sixteen_zeros >> 4][0] + ac[run % 16][size];
  }
};

/// The squared error that a bit is worth in this block, in 4096ths of a squared step. Texture in
/// luma hides errors.
GPUJPEG_DEVICE int worth_of_a_bit(const BlockSamples& samples, int table) {
  constexpr int in_chroma = 176;
  if (table != 0) return in_chroma;
  int squares = 0;
  int sum = 0;
#pragma unroll
  for (const auto& row : samples) {
    squares = dot_bytes(row.words[0], row.words[0], dot_bytes(row.words[1], row.words[1], squares));
    sum = dot_bytes(row.words[0], 0x01010101, dot_bytes(row.words[1], 0x01010101, sum));
  }
  const int variance_16ths = (block_size * squares - sum * sum) / 256;
  // The half keeps the root away from whole numbers, however a processor rounds it.
  const auto root =
      static_cast<int>(std::sqrt(static_cast<float>(variance_16ths + 36 * 16) + 0.5F));
  return (root + 8) * 23 / 4;
}

/// A block that has been transformed, but not yet quantised.
template <typename Coefficients>
struct RawBlock {
  Coefficients coefficients;  ///< By zigzag index.
  NonzeroMask nonzero;        ///< The AC coefficients that do not round to zero.
  int bit_worth;

  GPUJPEG_DEVICE void transform(const BlockSamples& samples, const Quantizers& quantizers,
                                int table) {
    if (quantizers.pruning != 0) bit_worth = worth_of_a_bit(samples, table);
    forward_dct(samples, [&](int index, int coefficient) {
      coefficients[index] = static_cast<int16_t>(coefficient);
      if (index > 0 && quantize(coefficient, quantizers.of[table][index]) != quantized_zero)
        nonzero.set(index);
    });
  }

  struct Pruned {
    NonzeroMask nonzero;
    uint32_t ac_bits;
  };

  /// Calls put(index, level) for each of `nonzero`, from the last to the first. Only a power of two
  /// is lowered, since its code then gets shorter, or for 1 goes away.
  template <typename Put>
  GPUJPEG_DEVICE Pruned prune(const Quantizers& quantizers, int table, const SymbolCosts& costs,
                              const Put& put) const {
    constexpr int largest_level = 1023;
    const int worth = bit_worth * quantizers.pruning / Quantizers::full_pruning;
    uint64_t kept = uint64_t{nonzero.halves[0]} << 32 | nonzero.halves[1];
    uint64_t left = kept | uint64_t{1} << 63;
    uint32_t bits = 0;
    Follower next{};
    for (int index = last_of(left), before = 0; index != 0; index = before) {
      const uint64_t own = left & (0 - left);
      left ^= own;
      before = last_of(left);

      const int coefficient = coefficients[index];
      const auto rounded = [&](int times) -> int {
        return static_cast<uint16_t>(
            quantized_value(quantize(times * std::abs(coefficient), quantizers.of[table][index])));
      };
      int level = std::min(rounded(1), largest_level);
      const int added_error = 256 * (2 * (rounded(16) - 16 * level) + 16);

      const int run = index - before - 1;
      const int size = size_of(level);
      const int following_bits = next.bits_after(index, costs);
      const int lowered_bits = level == 1 ? next.bits_after(before, costs) - following_bits
                                          : costs.after_zeros(run, size - 1);
      const int saved_bits = costs.after_zeros(run, size) - lowered_bits;
      level -= (level & (level - 1)) == 0 && added_error < worth * saved_bits ? 1 : 0;

      put(index, coefficient < 0 ? -level : level);
      kept ^= level == 0 ? own : 0;
      bits += level == 0 ? 0 : following_bits;
      next = level == 0 ? next : Follower{index, size_of(level)};
    }
    return {{{static_cast<uint32_t>(kept >> 32), static_cast<uint32_t>(kept)}},
            bits + next.bits_after(0, costs)};
  }

  /// Leaves the levels in place of the AC coefficients, and in `nonzero`.
  GPUJPEG_DEVICE void quantize_ac(const Quantizers& quantizers, int table,
                                  const SymbolCosts& costs) {
    nonzero = prune(quantizers, table, costs, [&](int index, int level) {
                coefficients[index] = static_cast<int16_t>(level);
              }).nonzero;
  }

 private:
  // The next level that is kept, or with size 0 the block's end.
  struct Follower {
    int index = block_size;
    int size = 0;

    GPUJPEG_DEVICE int bits_after(int earlier, const SymbolCosts& costs) const {
      const int bits = costs.after_zeros(size == 0 ? 0 : index - earlier - 1, size);
      return earlier == block_size - 1 ? 0 : bits;
    }
  };

  GPUJPEG_DEVICE static int last_of(uint64_t mask) {
    const auto low = static_cast<uint32_t>(mask);
    const uint32_t word = low != 0 ? low : mask >> 32;
    return (low != 0 ? 32 : 0) + leading_zeros(word & (0 - word));
  }
};

}  // namespace gpujpeg::cuda
