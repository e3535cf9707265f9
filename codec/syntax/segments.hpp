// Cuts a JPEG's headers into marker segments, and reads their fields within bounds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace gpujpeg::syntax {

using Bytes = std::span<const std::uint8_t>;

/// The fields of one segment. Reading past its end fails with ErrorKind::corrupt.
class Segment {
 public:
  Segment(std::uint8_t marker, Bytes fields) : marker_(marker), fields_(fields) {}

  std::uint8_t marker() const { return marker_; }
  std::size_t bytes_left() const { return fields_.size(); }
  bool starts_with(std::string_view text) const;

  Bytes bytes(std::size_t count);
  int byte() { return bytes(1)[0]; }
  int word();

  struct Nibbles {
    int high;
    int low;
  };
  Nibbles nibbles();

  /// Fails unless every field has been read.
  void expect_end() const;

 private:
  std::uint8_t marker_;
  Bytes fields_;
};

class SegmentReader {
 public:
  /// Fails unless `jpeg` starts with SOI.
  explicit SegmentReader(Bytes jpeg);

  /// Skips stray bytes before the marker. Fails with ErrorKind::truncated at the end of the data.
  Segment next();

  /// What follows the last segment read.
  Bytes rest() const { return rest_; }

 private:
  std::uint8_t next_marker();
  Bytes take(std::size_t count);

  Bytes rest_;
};

}  // namespace gpujpeg::syntax
