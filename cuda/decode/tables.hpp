// A scan's Huffman tables, laid out for the kernels.
#pragma once

#include <cstddef>

#include "cuda/portable/symbol_table.hpp"

namespace gpujpeg::cuda {

inline constexpr int max_components = 4;

/// Components with equal tables share a pair. A fourth would not fit Turing's shared memory.
inline constexpr int max_table_pairs = 3;

/// For stepping over the blocks that use one DC table and one AC table.
struct SkipTables {
  SymbolTable from_dc;
  SymbolTable within;
  SymbolTable near_end;  ///< It has no runs.
};

/// A decoder's place within an MCU, and the table that it reads from there.
struct Stance {
  /// Each block has places for its coefficients, and then for any advance past its end.
  static constexpr uint32_t places_per_block = 2 * block_size;

  uint32_t packed;

  static constexpr uint32_t place_of(uint32_t block, uint32_t coefficient) {
    return block * places_per_block + coefficient;
  }

  static constexpr Stance make(uint32_t place, uint32_t table_offset, bool ended_block) {
    return {place * uint32_t{sizeof packed} << 16 | table_offset | (ended_block ? 1 : 0)};
  }

  constexpr uint32_t place_offset() const { return packed >> 16; }     ///< Within `stances`.
  constexpr uint32_t table_offset() const { return packed & 0xFFFE; }  ///< Within `pairs`.
  constexpr uint32_t ended_blocks() const { return packed & 1; }       ///< On the way here.

  constexpr uint32_t block() const { return place_offset() / sizeof packed / places_per_block; }
  constexpr uint32_t coefficient() const {
    return place_offset() / sizeof packed % places_per_block;
  }
};

/// What a walk through the scan needs in shared memory.
struct WalkTables {
  alignas(16) Stance stances[max_blocks_per_mcu * Stance::places_per_block];  ///< By place.
  SkipTables pairs[max_table_pairs];

  static constexpr std::size_t unused_bytes(int pair_count) {
    return (max_table_pairs - pair_count) * sizeof(SkipTables);
  }
};

struct DecodeTables {
  struct Pair {
    SymbolTable dc;
    SymbolTable ac;
    CodeSearch dc_search;
    CodeSearch ac_search;
  };

  Pair pairs[max_table_pairs];
  WalkTables walk;
};

}  // namespace gpujpeg::cuda
