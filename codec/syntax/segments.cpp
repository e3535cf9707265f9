#include "codec/syntax/segments.hpp"

#include <algorithm>
#include <cstring>

#include "codec/failure.hpp"
#include "codec/syntax/markers.hpp"

namespace gpujpeg::syntax {
namespace {

[[noreturn]] void fail_on_length(std::uint8_t marker) {
  fail(ErrorKind::corrupt, "the JPEG's segment FF", std::hex, std::uppercase, int{marker},
       " has the wrong length");
}

bool stands_alone(std::uint8_t code) {
  return code == marker::tem || (code >= marker::rst0 && code <= marker::eoi);
}

}  // namespace

std::size_t find_marker(Bytes bytes) {
  for (std::size_t at = 0; at + 1 < bytes.size(); ++at) {
    const void* found = std::memchr(&bytes[at], 0xFF, bytes.size() - at - 1);
    if (found == nullptr) break;
    at = static_cast<const std::uint8_t*>(found) - bytes.data();
    if (bytes[at + 1] != 0 && bytes[at + 1] != 0xFF) return at;
  }
  return bytes.size();
}

bool Segment::starts_with(std::string_view text) const {
  return fields_.size() >= text.size() &&
         std::memcmp(fields_.data(), text.data(), text.size()) == 0;
}

Bytes Segment::bytes(std::size_t count) {
  if (count > fields_.size()) fail_on_length(marker_);
  const Bytes taken = fields_.first(count);
  fields_ = fields_.subspan(count);
  return taken;
}

int Segment::word() {
  const Bytes pair = bytes(2);
  return pair[0] << 8 | pair[1];
}

Segment::Nibbles Segment::nibbles() {
  const int value = byte();
  return {value >> 4, value & 15};
}

void Segment::expect_end() const {
  if (!fields_.empty()) fail_on_length(marker_);
}

SegmentReader::SegmentReader(Bytes jpeg) : rest_(jpeg) {
  if (jpeg.empty()) fail(ErrorKind::truncated, "the JPEG is empty");
  if (take(1)[0] != 0xFF || take(1)[0] != marker::soi) {
    fail(ErrorKind::corrupt, "this is not a JPEG: it does not start with an SOI marker");
  }
}

Segment SegmentReader::next() {
  const std::uint8_t code = next_marker();
  if (stands_alone(code)) return {code, {}};
  const int length = Segment(code, take(2)).word();
  if (length < 2 && !marker::holds_metadata(code)) fail_on_length(code);
  return {code, take(std::max(length - 2, 0))};
}

Bytes SegmentReader::skip_scan() {
  const Bytes start = rest_;
  for (take(find_marker(rest_)); !rest_.empty() && marker::is_restart(rest_[1]);
       take(find_marker(rest_))) {
    take(2);
  }
  return start.first(start.size() - rest_.size() + (rest_.empty() ? 0 : 2));
}

std::uint8_t SegmentReader::next_marker() { return take(find_marker(rest_) + 2).back(); }

Bytes SegmentReader::take(std::size_t count) {
  if (count > rest_.size()) fail(ErrorKind::truncated, "the JPEG ends within its headers");
  const Bytes taken = rest_.first(count);
  rest_ = rest_.subspan(count);
  return taken;
}

}  // namespace gpujpeg::syntax
