// Starts a kernel. The emulator has its own version.
//
// A kernel is a type with Params, Shared (its shared memory), max_threads, min_tiles_per_sm and
// a static run(params, shared). Its tiles start in any order.
#pragma once

#include "cuda/platform/entry.hpp"

namespace gpujpeg::cuda {

template <typename Kernel>
__global__ void __launch_bounds__(Kernel::max_threads, Kernel::min_tiles_per_sm)
    kernel_entry(const __grid_constant__ typename Kernel::Params params) {
  extern __shared__ uint4 shared_memory[];
#if __CUDA_ARCH__ >= 900
  // Waits for the launch before; see launch_entry().
  asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
  Kernel::run(params, *reinterpret_cast<typename Kernel::Shared*>(shared_memory));
}

/// Readies a kernel in the current context, and loads its code so that no launch waits for that.
template <typename Kernel>
void preload() {
  static_assert(sizeof(typename Kernel::Shared) <= 65536, "Turing has no more shared memory");
  preload_entry(reinterpret_cast<const void*>(kernel_entry<Kernel>),
                sizeof(typename Kernel::Shared));
}

/// It runs in the stream's context, so only the default stream needs one to be current.
template <typename Kernel>
void launch(const Grid& grid, const typename Kernel::Params& params, Stream stream) {
  static void* const handle = handle_of(reinterpret_cast<const void*>(kernel_entry<Kernel>));
  launch_entry(handle, grid, sizeof(typename Kernel::Shared), &params, stream);
}

}  // namespace gpujpeg::cuda
