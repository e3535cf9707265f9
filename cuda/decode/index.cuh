// The third decoding kernel: from each piece's true state, lists every block's place and DC.
#pragma once

#include "cuda/decode/resolve.cuh"
#include "cuda/decode/walk.cuh"
#include "cuda/tuning.hpp"

namespace gpujpeg::cuda::decode {

/// What has been decoded since a restart interval began, or since some later point.
struct Tally {
  uint64_t dc_sums;  ///< 16 bits for each component. Borrows between them are undone on reading.
  uint32_t blocks;   ///< Begun, that is.
  uint32_t restarted;

  GPUJPEG_DEVICE Tally operator+(const Tally& later) const {
    if (later.restarted != 0) return later;
    return {dc_sums + later.dc_sums, blocks + later.blocks, restarted};
  }

  GPUJPEG_DEVICE void add_dc(int component, Symbol symbol, uint32_t window) {
    dc_sums += static_cast<uint64_t>(int64_t{symbol.value(window)}) << 16 * component;
    blocks += symbol.packed != 0 ? 1 : 0;
  }

  GPUJPEG_DEVICE int dc(int component) const {
    return static_cast<int>((dc_sums + 0x8000'8000'8000'8000) >> 16 * component & 0xFFFF) - 0x8000;
  }
};

GPUJPEG_DEVICE int component_of(const ScanTask& task, int block) {
  return task.components_by_block >> 2 * block & 3;
}

struct BlockCounter {
  const ScanTask& task;
  Tally tally{};

  GPUJPEG_DEVICE void dc(int block, Symbol symbol, uint32_t window, uint32_t /*end*/) {
    tally.add_dc(component_of(task, block), symbol, window);
  }

  GPUJPEG_DEVICE void interval_end(bool /*between_blocks*/, bool /*ends_scan*/) {
    tally = {0, 0, 1};
  }
};

/// Whatever follows an interval's last block is padding, or a camera's spare bytes.
class BlockLister {
 public:
  GPUJPEG_DEVICE BlockLister(const ScanTask& task, uint32_t interval, const Tally& before)
      : task_(task), first_block_(interval * task.interval_blocks), tally_(before) {}

  GPUJPEG_DEVICE void dc(int block, Symbol symbol, uint32_t window, uint32_t end) {
    const int component = component_of(task_, block);
    const uint32_t index = tally_.blocks;
    tally_.add_dc(component, symbol, window);
    const bool counts = symbol.packed != 0 && index < expected_blocks();
    const BlockEntry entry{end, tally_.dc(component)};
    if (counts) task_.blocks[first_block_ + index] = entry;
    saw_bad_code_ |= counts && symbol.is_bad_code();
  }

  GPUJPEG_DEVICE void interval_end(bool between_blocks, bool ends_scan) {
    if (tally_.blocks < expected_blocks() + (between_blocks ? 0 : 1)) {
      (ends_scan ? task_.report->scan_ends_early : task_.report->interval_ends_early) = 1;
    }
    first_block_ += task_.interval_blocks;
    tally_ = {};
  }

  GPUJPEG_DEVICE bool saw_bad_code() const { return saw_bad_code_; }

 private:
  GPUJPEG_DEVICE uint32_t expected_blocks() const {
    return std::min(task_.interval_blocks, task_.block_count - first_block_);
  }

  const ScanTask& task_;
  uint32_t first_block_;
  Tally tally_;
  bool saw_bad_code_ = false;
};

struct Index {
  static constexpr int max_threads = tuning::index_threads;
  static constexpr int min_tiles_per_sm = 6;
  static constexpr int cells_per_tile =
      Resolver<max_threads>::cells_per_tile + WordsOf<Tally>::count;

  struct Params {
    ScanTask task;
    Mailboxes mailboxes;
  };

  struct Shared {
    Resolver<max_threads> resolver;
    TileScan<Tally, max_threads> scan;
    Tally before_tile;
    SymbolTable tables[2 * max_components];
  };

  static constexpr uint32_t tiles(const ScanTask& task) {
    return divide_rounding_up<uint32_t>(task.piece_capacity(), max_threads);
  }

  GPUJPEG_DEVICE static void run(const Params& params, Shared& shared) {
    const ScanTask& task = params.task;
    const uint32_t piece = tile_index() * max_threads + thread_index();
    const uint32_t pieces = piece_count(task);
    if (tile_index() * max_threads >= pieces) return;
    copy_items(shared.tables, task.tables->symbols, 2 * task.pair_count);

    const Mailboxes map_boxes = params.mailboxes.after(tile_count() * WordsOf<Tally>::count);
    const uint32_t link = shared.resolver.resolve(task, map_boxes, piece < pieces);
    const bool active = piece < pieces && leads_on(link);
    if (piece < pieces && !active) task.report->lost_track = 1;
    // The first boundary's slot 0 is left at zero, which unpacks as the scan's first state.
    const State state = State::unpack(active ? task.boundaries[piece].states[link - 1] : 0);

    BlockCounter counter{task};
    if (active) walk(task, shared.tables, piece, state, counter);
    const Tally before = sum_earlier_pieces(counter.tally, params.mailboxes, shared);
    if (!active) return;

    BlockLister lister(task, first_interval(task, piece), before);
    walk(task, shared.tables, piece, state, lister);
    if (lister.saw_bad_code()) task.report->bad_code = 1;
  }

 private:
  GPUJPEG_DEVICE static Tally sum_earlier_pieces(const Tally& own, const Mailboxes& boxes,
                                                 Shared& shared) {
    const auto [in_tile, total] = shared.scan.scan(own);
    if (warp_index() == 0) {
      const auto before = chain_tiles<Tally>(boxes, {total, total.restarted != 0});
      if (lane_index() == 0) shared.before_tile = before;
    }
    sync_tile();
    return shared.before_tile + in_tile;
  }
};

}  // namespace gpujpeg::cuda::decode
