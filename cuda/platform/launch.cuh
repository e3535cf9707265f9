// Starts a kernel. The emulator has its own version.
//
// A kernel is a type with Params, Shared (its shared memory), max_threads, min_tiles_per_sm and
// a static run(params, shared). Tiles start in the order of their numbers.
#pragma once

#include <atomic>

#include "cuda/platform/check.hpp"
#include "cuda/platform/grid.hpp"
#include "cuda/platform/runtime.hpp"

namespace gpujpeg::cuda {

template <typename Kernel>
__global__ void __launch_bounds__(Kernel::max_threads, Kernel::min_tiles_per_sm)
    kernel_entry(const __grid_constant__ typename Kernel::Params params) {
  extern __shared__ uint4 shared_memory[];
  Kernel::run(params, *reinterpret_cast<typename Kernel::Shared*>(shared_memory));
}

/// Cleared for good once any GPU of this process turns out not to manage them.
inline std::atomic<bool> early_starts_work{true};

/// Readies a kernel in the current context, and loads its code so that no launch waits for that.
template <typename Kernel>
void preload() {
  // Only code for Hopper and later has the wait that an early start needs.
  constexpr int first_with_early_start = 90;
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel_entry<Kernel>), "loading the kernels");
  if (attributes.ptxVersion < first_with_early_start) early_starts_work = false;
  check(cudaFuncSetAttribute(kernel_entry<Kernel>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             sizeof(typename Kernel::Shared)),
        "loading the kernels");
}

template <typename Kernel>
void launch(const Grid& grid, const typename Kernel::Params& params, Stream stream) {
  cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization, {}, {}};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{
      grid.tiles,
      static_cast<unsigned>(grid.threads),
      sizeof(typename Kernel::Shared) - grid.unused_shared_bytes,
      stream,
      &early,
      grid.start == Start::early && early_starts_work && !getenv("NO_PDL") ? 1U : 0U};
  check(cudaLaunchKernelEx(&config, kernel_entry<Kernel>, params), "launching a kernel");
}

}  // namespace gpujpeg::cuda
