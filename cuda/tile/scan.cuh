// Prefix sums within a tile. A Value is a few words with an associative operator+, which need not
// commute: `earlier + later`. Value{} is its identity.
#pragma once

#include <cstring>

#include "cuda/platform/cooperation.cuh"
#include "cuda/platform/grid.hpp"

namespace gpujpeg::cuda {

GPUJPEG_DEVICE int lane_index() { return thread_index() & (warp_size - 1); }
GPUJPEG_DEVICE int warp_index() { return static_cast<uint32_t>(thread_index()) / warp_size; }

/// A value's bytes, to move it a word at a time.
template <typename Value>
struct WordsOf {
  static_assert(sizeof(Value) % 4 == 0);
  static constexpr int count = sizeof(Value) / 4;

  uint32_t words[count];

  GPUJPEG_DEVICE static WordsOf from(const Value& value) {
    WordsOf split;
    memcpy(split.words, &value, sizeof value);
    return split;
  }

  GPUJPEG_DEVICE Value value() const {
    Value joined;
    memcpy(static_cast<void*>(&joined), words, sizeof joined);
    return joined;
  }
};

template <typename Value>
GPUJPEG_DEVICE Value shuffle(const Value& value, int lane) {
  auto split = WordsOf<Value>::from(value);
#pragma unroll
  for (uint32_t& word : split.words) word = shuffle_word(word, lane);
  return split.value();
}

template <typename Value>
GPUJPEG_DEVICE Value warp_inclusive_scan(Value value) {
#pragma unroll
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const Value earlier = shuffle(value, lane_index() - distance);
    if (lane_index() >= distance) value = earlier + value;
  }
  return value;
}

template <typename Value>
struct Scanned {
  Value before;  ///< Of the threads before this one.
  Value total;
};

/// Lives in shared memory. A second scan needs a barrier after the first.
template <typename Value, int max_threads>
class TileScan {
 public:
  /// Includes a barrier.
  GPUJPEG_DEVICE Scanned<Value> scan(const Value& value) {
    const Value inclusive = warp_inclusive_scan(value);
    if (lane_index() == warp_size - 1) warp_totals_[warp_index()] = inclusive;
    const Value in_warp = shuffle(inclusive, lane_index() - 1);
    sync_tile();

    Scanned<Value> result{};
#pragma unroll
    for (int warp = 0; warp < max_threads / warp_size; ++warp) {
      if (warp == warp_index()) result.before = result.total;
      if (warp * warp_size < thread_count()) result.total = result.total + warp_totals_[warp];
    }
    if (lane_index() > 0) result.before = result.before + in_warp;
    return result;
  }

 private:
  Value warp_totals_[max_threads / warp_size];
};

}  // namespace gpujpeg::cuda
