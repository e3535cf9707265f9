#include "codec/buffer_pool.hpp"

#include <array>
#include <mutex>

namespace gpujpeg {

Buffer allocate_on_heap(std::size_t bytes) {
  return {{new std::uint8_t[bytes], std::default_delete<std::uint8_t[]>()}, bytes};
}

// Buffers are freed outside the lock: freeing pinned memory waits for the GPU.
struct BufferPool::Shelf {
  std::mutex mutex;
  std::array<Buffer, 16> idle;
  std::size_t count = 0;

  Buffer take() {
    const std::lock_guard lock(mutex);
    return count == 0 ? Buffer() : std::move(idle[--count]);
  }

  void put(const Buffer& buffer) {
    const std::lock_guard lock(mutex);
    if (count < idle.size()) idle[count++] = buffer;
  }
};

BufferPool::BufferPool(Allocate allocate)
    : allocate_(std::move(allocate)), shelf_(std::make_shared<Shelf>()) {}

Buffer BufferPool::acquire(std::size_t bytes) {
  Buffer buffer = shelf_->take();
  if (buffer.size() < bytes || buffer.size() > 8 * bytes) buffer = allocate_(bytes_for(bytes));
  auto give_back = [buffer, shelf = std::weak_ptr(shelf_)](std::uint8_t*) {
    if (const auto alive = shelf.lock()) alive->put(buffer);
  };
  return {std::shared_ptr<std::uint8_t>(buffer.data(), std::move(give_back)), buffer.size()};
}

}  // namespace gpujpeg
