// Appends one marker segment.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

namespace gpujpeg::syntax {

/// The length is filled in when it goes out of scope.
class SegmentWriter {
 public:
  SegmentWriter(std::vector<std::uint8_t>& out, std::uint8_t marker)
      : out_(out), length_offset_(out.size() + 2) {
    bytes({0xFF, marker, 0, 0});
  }

  ~SegmentWriter() {
    const std::size_t length = out_.size() - length_offset_;
    out_[length_offset_] = length >> 8;
    out_[length_offset_ + 1] = length & 0xFF;
  }

  void bytes(std::initializer_list<int> values) { range(values); }
  void word(int value) { bytes({value >> 8, value & 0xFF}); }
  void long_word(int value) {
    word(value >> 16);
    word(value & 0xFFFF);
  }

  template <typename Range>
  void range(const Range& values) {
    out_.insert(out_.end(), values.begin(), values.end());
  }

 private:
  std::vector<std::uint8_t>& out_;
  std::size_t length_offset_;
};

}  // namespace gpujpeg::syntax
