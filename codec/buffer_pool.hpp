// Recycles the buffers that an encoder hands out, since pinned memory is slow to allocate.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "gpujpeg/device.hpp"

namespace gpujpeg {

Buffer allocate_on_heap(std::size_t bytes);

class BufferPool {
 public:
  using Allocate = std::function<Buffer(std::size_t bytes)>;

  explicit BufferPool(Allocate allocate);

  /// What it allocates for that many. The spare room is for frames that grow slowly.
  static std::size_t bytes_for(std::size_t bytes) { return bytes + bytes / 4; }

  /// At least `bytes` long. It comes back to the pool when its last holder lets go.
  Buffer acquire(std::size_t bytes);

 private:
  struct Shelf;

  Allocate allocate_;
  std::shared_ptr<Shelf> shelf_;
};

}  // namespace gpujpeg
