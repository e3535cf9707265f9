// Makes kernels of a stage: one for a lone task, and one for many.
//
// A stage is a type with Task, Shared (its shared memory), max_threads, min_tiles_per_sm,
// tiles(task) and run(task, place, shared). It sees only its own task and its tile's place in it.
#pragma once

#include <algorithm>

#include "cuda/platform/cooperation.cuh"
#include "cuda/platform/launch.cuh"
#include "cuda/tile/claim.cuh"
#include "cuda/tile/tasks.hpp"

namespace gpujpeg::cuda {

/// Which of its task's tiles this is.
struct TilePlace {
  uint32_t index;
  uint32_t count;
};

/// The tiles of an ordered stage may wait for earlier ones. It also has mailboxes(task), of which
/// it uses cells_per_tile, and its run() takes a claim as well.
template <typename Stage>
concept Ordered = requires {
  Stage::cells_per_tile;
};

/// The mailbox cells that a task takes: the stage's own, and then one for each tile's claim.
template <Ordered Stage>
constexpr uint64_t cells_for(uint32_t tiles) {
  return uint64_t{tiles} * (Stage::cells_per_tile + 1);
}

template <typename Stage>
struct TileMemory {
  uint32_t first_tile;
  alignas(16) typename Stage::Shared stage;
};

template <typename Stage>
GPUJPEG_DEVICE void run_tile(const typename Stage::Task& task, TilePlace own,
                             TileMemory<Stage>& shared) {
  if constexpr (Ordered<Stage>) {
    Claim claim(Stage::mailboxes(task).after(uint64_t{own.count} * Stage::cells_per_tile),
                own.index, shared.first_tile);
    do {
      Stage::run(task, own, shared.stage, claim);
    } while (claim.next(own.index));
  } else {
    Stage::run(task, own, shared.stage);
  }
}

template <typename Stage>
struct LoneKernel {
  static constexpr int max_threads = Stage::max_threads;
  static constexpr int min_tiles_per_sm = Stage::min_tiles_per_sm;
  using Params = typename Stage::Task;
  using Shared = TileMemory<Stage>;

  GPUJPEG_DEVICE static void run(const Params& task, Shared& shared) {
    run_tile<Stage>(task, {tile_index(), tile_count()}, shared);
  }
};

template <typename Stage>
struct BatchKernel {
  using Task = typename Stage::Task;
  static constexpr int max_threads = Stage::max_threads;
  // A task takes registers once it is no longer in constant memory, and more of them before Hopper.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900
  static constexpr int min_tiles_per_sm = std::max(Stage::min_tiles_per_sm / 2, 1);
#else
  static constexpr int min_tiles_per_sm = (2 * Stage::min_tiles_per_sm + 1) / 3;
#endif

  struct Params {
    const Task* tasks;
    uint32_t count;
    uint32_t first_tiles[max_tasks + 1];  ///< Of each task, and then the total.
  };

  struct Shared {
    Task task;
    TileMemory<Stage> tile;
  };

  GPUJPEG_DEVICE static void run(const Params& params, Shared& shared) {
    const uint32_t own = task_of(params, tile_index());
    using Word [[gnu::may_alias]] = uint32_t;
    for (int at = thread_index(); at < int{sizeof(Task) / sizeof(Word)}; at += thread_count()) {
      reinterpret_cast<Word*>(&shared.task)[at] =
          reinterpret_cast<const Word*>(params.tasks + own)[at];
    }
    sync_tile();
    const uint32_t first = params.first_tiles[own];
    run_tile<Stage>(shared.task, {tile_index() - first, params.first_tiles[own + 1] - first},
                    shared.tile);
  }

 private:
  GPUJPEG_DEVICE static uint32_t task_of(const Params& params, uint32_t tile) {
    uint32_t found = 0;
    for (uint32_t step = max_tasks / 2; step > 0; step /= 2) {
      if (found + step < params.count && params.first_tiles[found + step] <= tile) found += step;
    }
    return found;
  }
};

/// Two lone tasks side by side, neither of which needs the other.
template <typename First, typename Second>
struct PairKernel {
  static constexpr int max_threads = std::max(First::max_threads, Second::max_threads);
  static constexpr int min_tiles_per_sm =
      std::min(First::min_tiles_per_sm, Second::min_tiles_per_sm);

  struct Params {
    typename First::Task first;
    typename Second::Task second;
    uint32_t first_tiles;
    uint32_t lead_tiles;  ///< So many of the second's come before the first's.
  };

  union Shared {
    TileMemory<First> first;
    TileMemory<Second> second;
  };

  GPUJPEG_DEVICE static void run(const Params& params, Shared& shared) {
    const uint32_t count = params.first_tiles;
    if (const uint32_t index = tile_index() - params.lead_tiles; index < count) {
      run_tile<First>(params.first, {index, count}, shared.first);
    } else {
      const uint32_t passed = tile_index() < params.lead_tiles ? 0 : count;
      run_tile<Second>(params.second, {tile_index() - passed, tile_count() - count}, shared.second);
    }
  }
};

template <typename First, typename Second>
void launch_pair(const typename First::Task& first, const typename Second::Task& second,
                 uint32_t lead_tiles, Stream stream, int threads) {
  launch<PairKernel<First, Second>>(
      {First::tiles(first) + Second::tiles(second), threads},
      {first, second, First::tiles(first), std::min(lead_tiles, Second::tiles(second))}, stream);
}

template <typename Stage>
void preload_stage() {
  preload<LoneKernel<Stage>>();
  preload<BatchKernel<Stage>>();
}

/// One launch, whatever the number of tasks.
template <typename Stage>
[[gnu::hot]] void launch_stage(const Tasks<typename Stage::Task>& tasks, Stream stream,
                               int threads = Stage::max_threads,
                               std::size_t unused_shared_bytes = 0) {
  if (tasks.on_host.size() == 1) {
    const auto& task = tasks.on_host[0];
    launch<LoneKernel<Stage>>({Stage::tiles(task), threads, unused_shared_bytes}, task, stream);
  } else if (!tasks.on_host.empty()) {
    typename BatchKernel<Stage>::Params params{tasks.on_device, 0, {}};
    uint32_t tiles = 0;
    for (const auto& task : tasks.on_host) {
      tiles += Stage::tiles(task);
      params.first_tiles[++params.count] = tiles;
    }
    launch<BatchKernel<Stage>>({tiles, threads, unused_shared_bytes}, params, stream);
  }
}

}  // namespace gpujpeg::cuda
