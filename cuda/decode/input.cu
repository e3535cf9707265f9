#include "cuda/decode/input.hpp"

#include "cuda/tile/copy.cuh"
#include "cuda/tile/stage.cuh"
#include "cuda/tuning.hpp"

namespace gpujpeg::cuda {
namespace decode {

struct Fetch {
  static constexpr int max_threads = tuning::fetch_threads;
  static constexpr int min_tiles_per_sm = 1;
  using Task = FetchTask;
  struct Shared {};

  static constexpr uint32_t tiles(const FetchTask& task) {
    return task.bytes / tuning::fetch_tile_bytes + 1;
  }

  GPUJPEG_DEVICE static void run(const FetchTask& task, TilePlace place, Shared& /*shared*/) {
    const uint32_t first = place.index * tuning::fetch_tile_bytes;
    const int count = std::min(task.bytes - first, uint32_t{tuning::fetch_tile_bytes});
    copy_alike<4>(task.to + first, task.from + first, count);
  }
};

// A tile makes the tables of one pair, and a thread one entry at a time.
struct Tables {
  static constexpr int max_threads = CodeSearch::parts;
  static constexpr int min_tiles_per_sm = 1;
  using Task = TablesTask;

  struct Shared {
    DecodeTables::Pair pair;
  };

  static constexpr uint32_t tiles(const TablesTask& task) { return task.pair_count; }

  GPUJPEG_DEVICE static void run(const TablesTask& task, TilePlace place, Shared& shared) {
    DecodeTables::Pair& pair = shared.pair;
    pair.dc_search.fill_part(thread_index(), TableClass::dc, task.pairs[place.index].dc);
    pair.ac_search.fill_part(thread_index(), TableClass::ac, task.pairs[place.index].ac);
    sync_tile();

    for (int at = thread_index(); at < SymbolTable::size; at += max_threads) {
      pair.dc.entries[at] = SymbolTable::entry(at, pair.dc_search);
      pair.ac.entries[at] = SymbolTable::entry(at, pair.ac_search);
    }
    sync_tile();

    SkipTables& skip = task.tables->walk.pairs[place.index];
    for (int at = thread_index(); at < SymbolTable::size; at += max_threads) {
      skip.from_dc.entries[at] = pair.dc.entry_with_run(at, pair.ac);
      skip.within.entries[at] = pair.ac.entry_with_run(at, pair.ac);
      skip.near_end.entries[at] = Symbol{pair.ac.entries[at]}.for_skipping().packed;
    }
    copy_bytes(task.tables->pairs + place.index, &pair, sizeof pair);

    if (place.index != 0) return;
    for (uint32_t at = thread_index(); at < Stance::place_of(task.blocks_per_mcu, 0);
         at += max_threads)
      task.tables->walk.stances[at] = stance_at(task, at);
  }

 private:
  GPUJPEG_DEVICE static Stance stance_at(const TablesTask& task, uint32_t place) {
    const bool ended = place % Stance::places_per_block >= block_size;
    const uint32_t block =
        (place / Stance::places_per_block + (ended ? 1 : 0)) % task.blocks_per_mcu;
    const uint32_t coefficient = ended ? 0 : place % Stance::places_per_block;
    const std::size_t table = coefficient == 0 ? offsetof(SkipTables, from_dc)
                              : coefficient < block_size - SymbolTable::run_reach
                                  ? offsetof(SkipTables, within)
                                  : offsetof(SkipTables, near_end);
    const uint32_t pair = task.pairs_by_block >> 2 * block & 3;
    return Stance::make(Stance::place_of(block, coefficient), pair * sizeof(SkipTables) + table,
                        ended);
  }
};

}  // namespace decode

void preload_input_kernels() {
  preload_stage<decode::Fetch>();
  preload_stage<decode::Tables>();
}

void launch_fetch(const Tasks<FetchTask>& tasks, Stream stream) {
  launch_stage<decode::Fetch>(tasks, stream);
}

void launch_tables(const Tasks<TablesTask>& tasks, Stream stream) {
  launch_stage<decode::Tables>(tasks, stream);
}

}  // namespace gpujpeg::cuda
