// Copies ordinary memory into pinned memory, from where the GPU is about to read it.
#pragma once

#include <cstdint>
#include <span>

#include "codec/workers.hpp"

namespace gpujpeg::gpu {

/// Any thread may use it.
class Gatherer {
 public:
  /// One core copies at a fifth of the bus's speed, so other threads help with a large JPEG.
  void gather(std::span<const std::uint8_t> from, std::uint8_t* to);

  /// On this thread alone.
  static void copy(std::span<const std::uint8_t> from, std::uint8_t* to);

 private:
  static std::size_t most_helpers();

  Workers helpers_{"gpujpeg-gather", most_helpers()};
};

}  // namespace gpujpeg::gpu
