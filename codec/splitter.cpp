#include "gpujpeg/splitter.hpp"

#include <cstring>

#include "codec/syntax/markers.hpp"

namespace gpujpeg {
namespace {

namespace marker = syntax::marker;
using Bytes = std::span<const std::uint8_t>;

constexpr std::size_t marker_bytes = 2;
constexpr std::size_t length_bytes = 2;
constexpr std::size_t smallest_thumbnail_bytes = 100;
constexpr std::size_t longest_dqt_bytes = length_bytes + 4 * 129;

// The last entry of a SPIFF directory holds an SOI.
constexpr std::uint8_t spiff_marker = marker::app0 + 8;
constexpr std::size_t spiff_end_bytes = 8;

// The offset of the next 0xFF, or the size.
std::size_t find_prefix(Bytes bytes, std::size_t from) {
  if (from >= bytes.size()) return bytes.size();
  const void* found = std::memchr(&bytes[from], 0xFF, bytes.size() - from);
  return found ? static_cast<const std::uint8_t*>(found) - bytes.data() : bytes.size();
}

bool has_length(std::uint8_t code) {
  return code >= marker::sof0 && code != 0xFF && (code < marker::rst0 || code > marker::eoi);
}

// Tables and damaged scans can hold FF D8 by chance, but hardly with a segment right behind it.
bool starts_frame(Bytes four) {
  return four[1] == marker::soi && four[2] == 0xFF && has_length(four[3]);
}

}  // namespace

std::optional<Splitter::Piece> Splitter::next(Bytes bytes) {
  Piece piece = frame_ ? frame_->next(bytes) : next_between_frames(bytes);
  if (frame_) {
    const std::size_t room = max_frame_bytes_ - frame_->bytes;
    if (piece.size >= room) piece = {Role::last_part, room};
    frame_->bytes += piece.size;
  }
  if (piece.role == Role::last_part) {
    frame_.reset();
  } else if (piece.size == 0) {
    return std::nullopt;
  }
  return piece;
}

Splitter::Piece Splitter::next_between_frames(Bytes bytes) {
  std::size_t at = find_prefix(bytes, 0);
  for (; at + marker_bytes <= bytes.size(); at = find_prefix(bytes, at + 1)) {
    const std::uint8_t code = bytes[at + 1];
    if (code == marker::soi) {
      if (at > 0) break;
      filler_has_scan_ = false;
      frame_ = Frame{};
      return frame_->next(bytes);
    }
    if (code == marker::eoi && filler_has_scan_) {
      filler_has_scan_ = false;
      return {Role::remnant, at + marker_bytes};
    }
    filler_has_scan_ |= code == marker::sos;
  }
  return {Role::filler, at};
}

Splitter::Piece Splitter::Frame::next(Bytes input) {
  // The frame's own SOI is not the start of another.
  std::size_t at = find_prefix(input, bytes == 0 ? marker_bytes : 0);
  while (at < input.size()) {
    const std::size_t offset = bytes + at;
    const bool watched = offset < watched_until;
    if (!watched && offset < opaque_until) {
      at = find_prefix(input, opaque_until - bytes);
      continue;
    }
    const Bytes ahead = input.subspan(at);
    if (ahead.size() < marker_bytes) break;
    const std::uint8_t code = ahead[1];
    if (code == marker::eoi && !watched) return {Role::last_part, at + marker_bytes};

    const bool is_segment = has_length(code) && !watched;
    if (is_segment || code == marker::soi) {
      if (ahead.size() < lookahead_bytes) break;
      if (starts_frame(ahead)) return {Role::last_part, at};
      if (is_segment) enter_segment(code, offset + marker_bytes, ahead[2] << 8 | ahead[3]);
    }
    at = find_prefix(input, at + 1);
  }
  return {Role::part, at};
}

// A length that is trusted blindly would swallow the frames after one that was cut short or
// damaged. So only what may rightly hold an SOI is opaque.
void Splitter::Frame::enter_segment(std::uint8_t code, std::size_t offset, std::size_t length) {
  // After a scan, most markers are flipped bits, and only these segments can look like an EOI.
  const bool is_table = (code == marker::dqt || code == marker::dri) && length <= longest_dqt_bytes;
  if (has_scan && !is_table) return;
  has_scan |= code == marker::sos;

  const bool is_opaque = (code >= marker::app0 && length >= smallest_thumbnail_bytes) ||
                         (code == spiff_marker && length == spiff_end_bytes);
  watched_until = offset + (is_opaque ? length_bytes : length);
  opaque_until = offset + length;
}

}  // namespace gpujpeg
