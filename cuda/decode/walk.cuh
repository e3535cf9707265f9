// Steps through one piece's symbols from any state, true or guessed.
#pragma once

#include "cuda/decode/scan.hpp"
#include "cuda/platform/cooperation.cuh"
#include "cuda/thread/bit_reader.hpp"
#include "cuda/tuning.hpp"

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
#pragma unroll 1
  for (uint32_t bit = begin + sector_bits; bit < end + 2 * sector_bits; bit += sector_bits) {
    prefetch(words + bit / 32);
  }
}

/// A visitor for walks that only want the final state.
struct Unseen {
  /// Also called with no symbol. `end` is the position after it.
  GPUJPEG_DEVICE void dc(int /*block*/, Symbol /*symbol*/, uint32_t /*window*/, uint32_t /*end*/) {}
  GPUJPEG_DEVICE void interval_end(bool /*between_blocks*/, bool /*ends_scan*/) {}
};

/// A decoder's place in the scan. Its steps have no branches: a lone warp waits out every one.
class Cursor {
 public:
  GPUJPEG_DEVICE Cursor(const ScanTask& task, const SymbolTable* tables, uint32_t begin,
                        const State& state)
      : task_(task),
        tables_(tables),
        reader_(task.words, begin + state.overhang_bits),
        block_(state.block),
        coefficient_(state.coefficient) {}

  GPUJPEG_DEVICE uint32_t position() const { return reader_.position(); }
  GPUJPEG_DEVICE State state(uint32_t begin) const {
    return {position() - begin, block_, coefficient_};
  }

  GPUJPEG_DEVICE void restart_at(uint32_t position) {
    reader_.seek(position);
    block_ = coefficient_ = 0;
  }

  /// Takes up to two symbols that start before `stop`, within one block.
  template <typename Visitor>
  GPUJPEG_DEVICE void step(uint32_t stop, Visitor& visitor) {
    const SymbolTable* pair = tables_ + dc_table();
    const Symbol first = pair[coefficient_ > 0 ? 1 : 0].find(reader_.window());
    take_any(position() < stop ? first : Symbol{}, visitor);
    const Symbol second = pair[1].find(reader_.window());
    const bool within_block = static_cast<uint32_t>(coefficient_ - 1) < block_size - 1;
    take(position() < stop && within_block ? second : Symbol{});
    leave_finished_block();
  }

  /// Takes the symbol that step() cannot find.
  template <typename Visitor>
  GPUJPEG_DEVICE void search(Visitor& visitor) {
    const CodeSearch& search = task_.tables->searches[dc_table() + (coefficient_ > 0 ? 1 : 0)];
    take_any(search.find(reader_.window()), visitor);
    leave_finished_block();
  }

 private:
  GPUJPEG_DEVICE uint32_t dc_table() const { return 2 * (task_.pairs_by_block >> 2 * block_ & 3); }

  GPUJPEG_DEVICE void take(Symbol symbol) {
    reader_.skip(symbol.packed);
    coefficient_ += symbol.advance();
  }

  template <typename Visitor>
  GPUJPEG_DEVICE void take_any(Symbol symbol, Visitor& visitor) {
    visitor.dc(block_, coefficient_ == 0 ? symbol : Symbol{}, reader_.window(),
               position() + symbol.total_bits());
    take(symbol);
  }

  GPUJPEG_DEVICE void leave_finished_block() {
    const bool finished = coefficient_ >= block_size;
    const int next = block_ + 1 == task_.blocks_per_mcu ? 0 : block_ + 1;
    block_ = finished ? next : block_;
    coefficient_ = finished ? 0 : coefficient_;
  }

  const ScanTask& task_;
  const SymbolTable* tables_;
  BitReader reader_;
  int block_;
  int coefficient_;
};

/// Takes the symbols that start in the piece and the intervals that end in it or at its end.
/// Returns the state for the next piece. Wrong states read nonsense, but never out of bounds.
template <typename Visitor>
GPUJPEG_DEVICE State walk(const ScanTask& task, const SymbolTable* tables, uint32_t piece,
                          const State& state, Visitor& visitor) {
  const uint32_t begin = piece * task.piece_bits;
  const uint32_t scan_end = task.extent->bits;
  const uint32_t end = begin + std::min(task.piece_bits, scan_end - begin);
  Cursor cursor(task, tables, begin, state);
  prefetch_bits(task.words, begin, end);

  const uint32_t* interval_end = task.interval_ends + first_interval(task, piece);
  uint32_t stop = std::min(end, *interval_end);
  while (true) {
    const uint32_t before = cursor.position();
#pragma unroll
    for (int step = 0; step < tuning::walk_steps_per_branch; ++step) cursor.step(stop, visitor);
    if (cursor.position() < stop && cursor.position() != before) continue;

    if (cursor.position() < stop) {
      cursor.search(visitor);
    } else if (*interval_end > end) {
      return cursor.state(end);
    } else {
      const State last = cursor.state(stop);
      visitor.interval_end(last.overhang_bits == 0 && last.coefficient == 0, stop == scan_end);
      cursor.restart_at(stop);
      stop = std::min(end, *++interval_end);
    }
  }
}

}  // namespace gpujpeg::cuda::decode
