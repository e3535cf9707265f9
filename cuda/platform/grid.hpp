#pragma once

#include <cstddef>
#include <cstdint>

namespace gpujpeg::cuda {

inline constexpr int warp_size = 32;

/// Whether a kernel may start while the one before it on the stream is still running, which hides
/// its launch and its first loads. GPUs that cannot do that start it afterwards.
enum class Start { in_turn, early };

/// The shape of a launch.
struct Grid {
  uint32_t tiles;
  int threads;  ///< In each tile: whole warps.
  Start start = Start::in_turn;
  std::size_t unused_shared_bytes = 0;  ///< Left off the end of the kernel's Shared.
};

}  // namespace gpujpeg::cuda
