// Quantisation and Huffman tables, and the standard ones of T.81 Annex K.
#pragma once

#include <array>
#include <cstdint>

#include "cuda/portable/huffman_spec.hpp"
#include "cuda/portable/ladder.hpp"

namespace gpujpeg::syntax {

/// Step sizes, in zigzag order.
using QuantTable = std::array<std::uint16_t, 64>;

using cuda::HuffmanSpec;

enum class TableFor { luma, chroma };

QuantTable quant_table(const cuda::Ladder& ladder, TableFor use, cuda::Rung rung);

/// Scaled as libjpeg does, and held to 8 bits.
const cuda::Ladder& standard_ladder();
QuantTable standard_quant_table(TableFor use, int quality);

/// For an encoder that itself halves the chroma in those directions. The steps are the same in all
/// four. RTP names them by their rung, so they must never change.
const cuda::Ladder& compact_ladder(bool halves_across = false, bool halves_down = false);

const HuffmanSpec& standard_dc_table(TableFor use);
const HuffmanSpec& standard_ac_table(TableFor use);

/// The shortest code for symbols that occur this often (Annex K.2), with libjpeg's tie-breaks.
HuffmanSpec optimal_table(const std::array<std::uint32_t, 256>& counts);

}  // namespace gpujpeg::syntax
