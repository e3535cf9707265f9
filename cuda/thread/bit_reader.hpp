// Reads a stream of bits that has no stuffing or markers in it.
#pragma once

#include "cuda/thread/bits.hpp"

namespace gpujpeg::cuda {

/// It loads up to three words past its position, so that no symbol waits for memory.
class BitReader {
 public:
  GPUJPEG_DEVICE BitReader(const uint32_t* words, uint32_t position) : words_(words) {
    seek(position);
  }

  GPUJPEG_DEVICE void seek(uint32_t position) {
    position_ = position;
    const uint32_t* at = words_ + position / 32;
    high_ = swap_bytes(at[0]);
    low_ = swap_bytes(at[1]);
    next_ = at[2];
  }

  GPUJPEG_DEVICE uint32_t position() const { return position_; }

  /// The next 32 bits, the first at the top.
  GPUJPEG_DEVICE uint32_t window() const { return funnel_left(high_, low_, position_); }

  /// Fewer than 32.
  GPUJPEG_DEVICE void skip(uint32_t bits) {
    const uint32_t end = position_ + bits;
    if (((end ^ position_) & 32) != 0) {
      high_ = low_;
      low_ = swap_bytes(next_);
      next_ = words_[end / 32 + 2];
    }
    position_ = end;
  }

 private:
  const uint32_t* words_;
  uint32_t position_;
  uint32_t high_;
  uint32_t low_;
  uint32_t next_;
};

}  // namespace gpujpeg::cuda
