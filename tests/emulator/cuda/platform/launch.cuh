// Found before the real cuda/platform/launch.cuh when kernels are built for the emulator.
#pragma once

#include "cuda/platform/runtime.hpp"
#include "tests/emulator/scheduler.hpp"
#include "tests/emulator/streams.hpp"

namespace gpujpeg::cuda {

template <typename Kernel>
void launch(const Grid& grid, const typename Kernel::Params& params, Stream stream) {
  using Shared = typename Kernel::Shared;
  if (grid.threads > Kernel::max_threads) throw DeviceError("a tile has too many threads");
  emulator::enqueue_launch(stream, [grid, params] {
    emulator::run_grid(grid, sizeof(Shared) - grid.unused_shared_bytes,
                       [&](void* shared) { Kernel::run(params, *static_cast<Shared*>(shared)); });
  });
}

template <typename Kernel>
void preload() {}

}  // namespace gpujpeg::cuda
