// The pieces of one frame's scan that have arrived, and the scan that can be made of them.
#pragma once

#include "codec/rtp/headers.hpp"

namespace gpujpeg::rtp {

/// It holds what arrived and no more, whatever offsets that claims.
class Fragments {
 public:
  /// Keeps the memory.
  void clear();

  /// False if the piece overlaps another, lies past the scan's end, or is one too many.
  bool add(const Place& place, Bytes data, bool is_last);

  bool has_end() const { return end_.has_value(); }
  bool is_complete() const { return end_ == held_bytes_; }
  std::size_t bytes() const { return held_bytes_; }

  /// For a complete scan.
  void write_whole(std::vector<std::uint8_t>& out) const;

  /// For one with gaps. Writes the restart intervals that are whole, and grey ones in place of
  /// the others, which it returns. Fails if none is whole.
  std::vector<int> write_with_filler(const Layout& layout, std::vector<std::uint8_t>& out) const;

 private:
  struct Fragment {
    Place place;
    std::uint32_t size;
    std::uint32_t stored_at;

    std::size_t end() const { return std::size_t{place.offset} + size; }
  };
  class Run;

  void write(std::span<const Fragment> fragments, std::vector<std::uint8_t>& out) const;

  std::vector<Fragment> fragments_;  // By offset.
  std::vector<std::uint8_t> store_;  // By arrival.
  std::size_t held_bytes_ = 0;
  std::optional<std::size_t> end_;
};

}  // namespace gpujpeg::rtp
