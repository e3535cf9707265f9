#include "gpujpeg/pool.hpp"

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

namespace gpujpeg {

Buffer allocate_on_heap(std::size_t bytes) {
  return {{new std::uint8_t[bytes], std::default_delete<std::uint8_t[]>()}, bytes};
}

[[gnu::hot]] Buffer part_of(const Buffer& whole, std::size_t offset, std::size_t bytes) {
  if (offset == 0) return whole.first(bytes);
  return {{whole.data() + offset, [whole](std::uint8_t*) {}}, bytes};
}

// Buffers are freed outside the lock, since unpinning one waits for the GPU.
class BufferPool::State : public std::enable_shared_from_this<State> {
 public:
  State(Allocate allocate, std::size_t most_idle)
      : allocate_(std::move(allocate)), most_idle_(most_idle) {
    idle_.reserve(most_idle);
  }

  // A live stream has mostly finished with one frame when the next comes. Lending it the same
  // buffer again takes little code, which matters to a CPU that has just woken.
  Buffer lend_again(std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    if (latest_.data.use_count() != 1 || !fits(latest_.size, bytes)) return {};
    return {latest_.data, latest_.size};
  }

  Buffer lend(std::size_t bytes) {
    replace_latest({});  // If nobody holds it, it joins the idle ones.
    const Buffer buffer = take(bytes);
    if (buffer.data() == nullptr) return {};
    const auto give_back = [buffer, state = weak_from_this()](std::uint8_t*) {
      if (const auto alive = state.lock()) alive->put(buffer);
    };
    const Loan loan{{buffer.data(), give_back}, buffer.size()};
    replace_latest(loan);
    return {loan.data, loan.size};
  }

 private:
  struct Loan {
    std::shared_ptr<std::uint8_t> data;
    std::size_t size = 0;
  };

  static bool fits(std::size_t size, std::size_t wanted) {
    return size != 0 && size >= wanted && size / 4 <= wanted;
  }

  // Returns the old one, whose end may take the lock.
  Loan replace_latest(Loan loan) {
    const std::lock_guard lock(mutex_);
    return std::exchange(latest_, std::move(loan));
  }

  Buffer take(std::size_t bytes) {
    if (Buffer found = take_best(bytes); fits(found.size(), bytes)) return found;
    return allocate_(bytes_for(bytes));
  }

  void put(const Buffer& buffer) noexcept {
    Buffer oldest;
    const std::lock_guard lock(mutex_);
    if (idle_.size() == most_idle_) oldest = remove(idle_.begin());
    idle_.push_back(buffer);
  }

  // The smallest that fits. If none does, the oldest, so that sizes of the past do not pile up.
  Buffer take_best(std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return {};
    return remove(std::ranges::min_element(idle_, {}, [&](const Buffer& buffer) {
      return fits(buffer.size(), bytes) ? buffer.size() : SIZE_MAX;
    }));
  }

  Buffer remove(std::vector<Buffer>::iterator place) {
    Buffer buffer = std::move(*place);
    idle_.erase(place);
    return buffer;
  }

  Allocate allocate_;
  std::size_t most_idle_;
  std::mutex mutex_;
  std::vector<Buffer> idle_;  // The oldest first.
  Loan latest_;
};

BufferPool::BufferPool(Allocate allocate, std::size_t most_idle)
    : state_(std::make_shared<State>(std::move(allocate), most_idle)) {}

std::size_t BufferPool::bytes_for(std::size_t bytes) {
  constexpr std::size_t most_spare_bytes = std::size_t{1} << 20;
  return bytes + std::min(bytes / 4, most_spare_bytes);
}

[[gnu::hot]] Buffer BufferPool::acquire(std::size_t bytes) const {
  if (Buffer again = state_->lend_again(bytes); again.data() != nullptr) return again;
  return state_->lend(bytes);
}

}  // namespace gpujpeg
