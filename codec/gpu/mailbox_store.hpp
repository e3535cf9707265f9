// A lane's memory for the mailboxes through which tiles pass words to each other.
#pragma once

#include "codec/gpu/scratch.hpp"
#include "cuda/tile/mailboxes.hpp"

namespace gpujpeg::gpu {

class MailboxStore {
 public:
  explicit MailboxStore(const Context& context)
      : context_(context), cells_(context, cuda::MemoryKind::device) {}

  static std::size_t bytes_for(std::size_t count) { return count * sizeof(std::uint64_t) * 5 / 4; }

  /// Cells that are empty for the work that follows on `stream`. No context need be current.
  cuda::MailboxRange next(std::size_t count, cuda::Stream stream) {
    const std::size_t bytes = count * sizeof(std::uint64_t);
    if (bytes == 0) return cuda::MailboxRange();
    if (bytes > cells_.size() || epoch_ == cuda::Mailboxes::last_epoch) epoch_ = 0;
    cells_.reserve(bytes, bytes / 4);
    if (epoch_ == 0) {
      const Context::Scope scope(context_);
      cuda::clear_async(cells_.data(), cells_.size(), stream);
    }
    return cuda::MailboxRange({reinterpret_cast<std::uint64_t*>(cells_.data()), ++epoch_});
  }

 private:
  Context context_;
  Scratch cells_;
  std::uint32_t epoch_ = 0;
};

}  // namespace gpujpeg::gpu
