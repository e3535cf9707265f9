// Cuts entropy-coded data at its markers.
#pragma once

#include <iterator>

#include "codec/syntax/markers.hpp"
#include "codec/syntax/prefetch.hpp"
#include "codec/syntax/segments.hpp"

namespace gpujpeg::syntax {

/// What lies between two markers. In a sound scan, that is a restart interval.
struct ScanPart {
  std::size_t number;   ///< How many parts come before it.
  Bytes stuffed;        ///< It may end with fill bytes.
  std::size_t end;      ///< The offset in the data of the marker after it.
  std::uint8_t marker;  ///< marker::none where the data ends.

  bool ends_with_restart() const { return marker::is_restart(marker); }
  bool ends_in_turn() const { return marker == marker::restart_after(number); }
  std::size_t end_with_marker() const { return marker == marker::none ? end : end + 2; }
};

/// A range of at least one part. It goes on past any marker, since damage can make any of them, so
/// the caller says where the scan ends.
class ScanParts {
 public:
  explicit ScanParts(Bytes data) : data_(data), part_(part_at(0, 0)) {}

  const ScanPart& operator*() const { return part_; }
  const ScanPart* operator->() const { return &part_; }
  ScanParts& operator++() {
    is_past_end_ = part_.marker == marker::none;
    part_ = part_at(part_.end_with_marker(), part_.number + 1);
    return *this;
  }

  ScanParts begin() const { return *this; }
  std::default_sentinel_t end() const { return {}; }
  bool operator==(std::default_sentinel_t /*end*/) const { return is_past_end_; }

 private:
  ScanPart part_at(std::size_t start, std::size_t number) const {
    const Bytes rest = data_.subspan(start);
    const std::size_t size = find_marker(rest);
    prefetch_after(rest, size, size);
    return {number, rest.first(size), start + size,
            size < rest.size() ? rest[size + 1] : marker::none};
  }

  Bytes data_;
  ScanPart part_;
  bool is_past_end_ = false;
};

}  // namespace gpujpeg::syntax
