#include "gst/transport/field_joiner.hpp"

#include <array>
#include <cstdlib>

namespace gpujpeg::rtp {
namespace {

using Frame = Reassembler::Frame;
using Outcome = FieldJoiner::Outcome;

// SOI, and an AVI1 segment up to its polarity.
constexpr std::array<std::uint8_t, 10> marked_start{0xFF, 0xD8, 0xFF, 0xE0, 0,
                                                    16,   'A',  'V',  'I',  '1'};
constexpr std::size_t soi_bytes = 2, mark_bytes = 18;

// The segment ends with the field's size, with padding and without.
std::uint8_t* write_marked(Bytes jpeg, bool is_top, std::uint8_t* out) {
  const bool has_mark = std::ranges::equal(jpeg.first(marked_start.size()), marked_start);
  if (has_mark) return std::ranges::copy(jpeg, out).out;
  out = std::ranges::copy(marked_start, out).out;
  *out++ = is_top ? 1 : 2;
  *out++ = 0;
  for (const int shift : {24, 16, 8, 0, 24, 16, 8, 0}) *out++ = (jpeg.size() + mark_bytes) >> shift;
  return std::ranges::copy(jpeg.subspan(soi_bytes), out).out;
}

Outcome checked(Outcome field) {
  if (field && std::abs(field->labels.interlacing.woven_height - 2 * field->size.height) > 1) {
    return Error{ErrorKind::corrupt, "its field has not half the height of its frame"};
  }
  return field;
}

Outcome joined(Outcome first, Outcome second, const std::optional<BufferPool>& pool) {
  if (!first && !second) return first;
  const bool has_first = static_cast<bool>(first);
  Frame frame = *std::move(has_first ? first : second);
  const bool has_both = has_first && second && second->size.width == frame.size.width &&
                        second->labels.interlacing == frame.labels.interlacing;

  const std::size_t room =
      frame.jpeg.size() + (has_both ? second->jpeg.size() : 0) + 2 * mark_bytes;
  Buffer block = pool ? pool->acquire(room) : Buffer();
  if (block.data() == nullptr) block = allocate_on_heap(room);
  const bool starts_with_top = frame.labels.interlacing.is_top_first == has_first;
  std::uint8_t* end = write_marked(frame.jpeg.bytes(), starts_with_top, block.data());
  if (has_both) {
    end = write_marked(second->jpeg.bytes(), !starts_with_top, end);
    frame.lost_in_second_field = std::move(second->lost_intervals);
    frame.repairs.add(second->repairs);
    frame.attachments.insert(frame.attachments.end(), second->attachments.begin(),
                             second->attachments.end());
  }
  frame.jpeg = block.first(end - block.data());
  frame.size.height = frame.labels.interlacing.woven_height;
  frame.lacks_field = !has_both;
  return frame;
}

Error missing() { return {ErrorKind::truncated, "one of its fields did not arrive"}; }

}  // namespace

bool FieldJoiner::waits_for_other_than(const OpenFrame* next) const {
  return first_ &&
         !(next && is_field(*next) && !is_first(*next) && next->timestamp() == timestamp_);
}

std::optional<Outcome> FieldJoiner::add(const OpenFrame& field, Outcome picture,
                                        const std::optional<BufferPool>& pool) {
  const bool follows_giving_up = std::exchange(has_given_up_, false);
  if (is_first(field)) {
    first_ = checked(std::move(picture));
    timestamp_ = field.timestamp();
    since_ = field.last_arrival;
    return std::nullopt;
  }
  if (follows_giving_up && field.timestamp() == timestamp_) return std::nullopt;
  return joined(std::exchange(first_, std::nullopt).value_or(missing()),
                checked(std::move(picture)), pool);
}

Outcome FieldJoiner::give_up(const std::optional<BufferPool>& pool) {
  has_given_up_ = true;
  return joined(std::exchange(first_, std::nullopt).value_or(missing()), missing(), pool);
}

}  // namespace gpujpeg::rtp
