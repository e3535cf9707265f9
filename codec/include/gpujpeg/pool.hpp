// Recycles host memory, because pinning it takes hundreds of microseconds and unpinning it waits
// for the whole GPU. The codec and the plugin both use this. It is not installed.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "gpujpeg/device.hpp"

namespace gpujpeg {

Buffer allocate_on_heap(std::size_t bytes);

/// Shares those bytes of `whole`.
Buffer part_of(const Buffer& whole, std::size_t offset, std::size_t bytes);

/// Any thread may use it. Copies are the same pool, and its buffers may outlive it.
class BufferPool {
 public:
  /// It may throw, or return an empty buffer, and then so does acquire().
  using Allocate = std::function<Buffer(std::size_t bytes)>;

  /// It keeps the buffer that it lent last, and up to `most_idle` others.
  BufferPool(Allocate allocate, std::size_t most_idle);

  /// What acquire() allocates when asked for `bytes`. The spare room is for frames that grow
  /// slowly.
  static std::size_t bytes_for(std::size_t bytes);

  /// At least `bytes` long. It comes back to the pool when its last holder lets go.
  Buffer acquire(std::size_t bytes) const;

 private:
  class State;

  std::shared_ptr<State> state_;
};

}  // namespace gpujpeg
