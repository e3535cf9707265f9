// One picture of a run. Decoding and Encoding build on this, and each also has:
//
//   Job, Lane, make_lane()  what the backend works on and with;
//   scratch_bytes()         a bound on the scratch memory that it takes in a lane;
//   can_queue_async()       whether starting it would not keep the caller waiting;
//   plan(job)               checks the request, and makes the job for the next try;
//   needs_host()            whether that try must start with slow work on the host;
//   work_on_host(job)       that work;
//   take_outcome(job)       reads the job's outcome, and says whether that was the last try.
#pragma once

#include <algorithm>
#include <atomic>

#include "codec/backend.hpp"
#include "codec/failure.hpp"

namespace gpujpeg::run {

class Item {
 public:
  Image image;  ///< Part of the request.

  bool can_queue_pixels_async(const detail::DeviceBackend& backend) const {
    return check_image(image) && backend.can_queue_async(image, {});
  }

  /// Once it is, nothing in the item changes, and any thread may read it.
  bool is_finished() const { return is_finished_.load(std::memory_order_acquire); }
  const Status& status() const { return status_; }

  [[gnu::hot]] void finish(const Status& status) noexcept {
    status_ = guarded([&] { return status; });  // Copying a message takes memory.
    is_finished_.store(true, std::memory_order_release);
  }

 protected:
  /// Room for Huffman tables, four planes of samples, the start of each block, and a copy of the
  /// image if that is not on the device.
  std::size_t image_scratch_bytes() const {
    constexpr std::size_t table_bytes = 192 << 10;
    constexpr std::size_t largest_mcu_side = 32;
    const auto padded = [](int side) {
      return std::clamp(side, 0, max_dimension) + largest_mcu_side;
    };
    const std::size_t pixel_bytes = image.memory == Memory::device ? 5 : 9;
    return table_bytes + pixel_bytes * padded(image.width) * padded(image.height);
  }

 private:
  Status status_ = success;
  std::atomic<bool> is_finished_ = false;
};

}  // namespace gpujpeg::run
