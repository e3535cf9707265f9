// Memory that an encoder or decoder keeps from frame to frame.
#pragma once

#include <new>

#include "codec/gpu/context.hpp"
#include "cuda/tile/mailboxes.hpp"

namespace gpujpeg::gpu {

/// Whether a size follows the picture's dimensions, or its content and so changes every frame.
enum class Sizing { steady, varying };

/// Device memory that grows when it must, and then loses its contents.
template <typename Item>
class Scratch {
 public:
  Scratch(Context context, Sizing sizing) : context_(std::move(context)), sizing_(sizing) {}

  static std::size_t bytes_for(std::size_t count, Sizing sizing) {
    return (count + (sizing == Sizing::varying ? count / 2 : 0)) * sizeof(Item);
  }

  std::size_t capacity() const { return buffer_.size() / sizeof(Item); }

  Item* reserve(std::size_t count) {
    if (count > capacity()) {
      buffer_ = {};  // First, so that the old and the new never add up.
      buffer_ = context_.allocate(cuda::MemoryKind::device, bytes_for(count, sizing_));
    }
    return reinterpret_cast<Item*>(buffer_.data());
  }

 private:
  Context context_;
  Sizing sizing_;
  Buffer buffer_;
};

/// One value that both the host and kernels can reach.
template <typename Value>
class Pinned {
 public:
  explicit Pinned(const Context& context)
      : buffer_(context.allocate(cuda::MemoryKind::pinned, sizeof(Value))),
        value_(new (buffer_.data()) Value{}) {}

  Value* get() const { return value_; }
  Value& operator*() const { return *value_; }
  Value* operator->() const { return value_; }

 private:
  Buffer buffer_;
  Value* value_;
};

class MailboxStore {
 public:
  explicit MailboxStore(const Context& context) : cells_(context, Sizing::varying) {}

  static std::size_t bytes_for(std::size_t count) {
    return Scratch<std::uint64_t>::bytes_for(count, Sizing::varying);
  }

  /// Cells that are empty for the work that follows on `stream`.
  cuda::Mailboxes next(std::size_t count, cuda::Stream stream) {
    if (count > cells_.capacity() || epoch_ == cuda::Mailboxes::last_epoch) epoch_ = 0;
    std::uint64_t* cells = cells_.reserve(count);
    if (epoch_ == 0) cuda::clear_async(cells, cells_.capacity() * sizeof *cells, stream);
    return {cells, ++epoch_};
  }

 private:
  Scratch<std::uint64_t> cells_;
  std::uint32_t epoch_ = 0;
};

}  // namespace gpujpeg::gpu
