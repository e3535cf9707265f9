// Steps through one piece's symbols from any state, true or guessed.
#pragma once

#include "cuda/decode/scan.hpp"
#include "cuda/platform/cooperation.cuh"
#include "cuda/thread/bit_reader.hpp"

namespace gpujpeg::cuda::decode {

/// All that a decoder remembers between two symbols, apart from its DC predictions.
struct State {
  uint32_t overhang_bits;  ///< How far past the piece's start the next symbol begins.
  int block;               ///< Within the MCU.
  int coefficient;         ///< In zigzag order.

  /// Never 0, which marks a free slot.
  GPUJPEG_DEVICE uint32_t packed() const {
    return 1 << 15 | block << 11 | coefficient << 5 | overhang_bits;
  }

  GPUJPEG_DEVICE static State unpack(uint32_t packed) {
    return {packed & 31, static_cast<int>(packed >> 11 & 15), static_cast<int>(packed >> 5 & 63)};
  }
};

/// There is always one, so that an empty scan is found to be short.
GPUJPEG_DEVICE uint32_t piece_count(const ScanTask& task) {
  return task.extent->bits == 0 ? 1 : (task.extent->bits - 1) / task.piece_bits + 1;
}

GPUJPEG_DEVICE uint32_t first_interval(const ScanTask& task, uint32_t piece) {
  return piece == 0 ? 0 : task.piece_intervals[piece];
}

/// Lanes run dry at different moments, so without this a warp would wait for each one's misses.
GPUJPEG_DEVICE void prefetch_bits(const uint32_t* words, uint32_t begin, uint32_t end) {
  constexpr uint32_t sector_bits = 256;
  for (uint32_t bit = begin + sector_bits; bit < end + 2 * sector_bits; bit += sector_bits) {
    prefetch(words + bit / 32);
  }
}

/// A visitor for walks that only want the final state.
struct Unseen {
  GPUJPEG_DEVICE void dc(int /*block*/, Symbol /*symbol*/, uint32_t /*window*/, uint32_t /*end*/) {}
  GPUJPEG_DEVICE void interval_end(bool /*between_blocks*/, bool /*ends_scan*/) {}
};

/// Takes the symbols that start in the piece and the intervals that end in it or at its end.
/// Returns the state for the next piece. Wrong states read nonsense, but never out of bounds.
template <typename Visitor>
GPUJPEG_DEVICE State walk(const ScanTask& task, const SymbolTable* tables, uint32_t piece,
                          State state, Visitor& visitor) {
  const uint32_t begin = piece * task.piece_bits;
  const uint32_t scan_end = task.extent->bits;
  const uint32_t end = begin + std::min(task.piece_bits, scan_end - begin);
  BitReader reader(task.words, begin + state.overhang_bits);
  prefetch_bits(task.words, begin, end);

  const uint32_t* interval_end = task.interval_ends + first_interval(task, piece);
  uint32_t stop = std::min(end, *interval_end);
  const auto dc_table_of = [&](int block) { return 2 * (task.pairs_by_block >> 2 * block & 3); };
  uint32_t table = dc_table_of(state.block) + (state.coefficient > 0 ? 1 : 0);

  while (true) {
    if (reader.position() >= stop) [[unlikely]] {
      if (*interval_end > end) break;
      visitor.interval_end(reader.position() == stop && state.coefficient == 0, stop == scan_end);
      reader.seek(stop);
      state = {};
      table = dc_table_of(0);
      stop = std::min(end, *++interval_end);
      continue;
    }
    const uint32_t window = reader.window();
    const Symbol symbol = tables[table].find(window, task.tables->searches[table]);
    reader.skip(symbol.total_bits());
    if (state.coefficient == 0) visitor.dc(state.block, symbol, window, reader.position());

    state.coefficient += symbol.advance();
    table |= 1;
    if (state.coefficient >= block_size) {
      state.coefficient = 0;
      state.block = state.block + 1 == task.blocks_per_mcu ? 0 : state.block + 1;
      table = dc_table_of(state.block);
    }
  }
  state.overhang_bits = reader.position() - end;
  return state;
}

}  // namespace gpujpeg::cuda::decode
