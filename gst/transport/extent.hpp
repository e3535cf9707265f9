// Which packets are a frame's. Frames go by sequence number and offset, since timestamps may jump,
// or stand still if the sender's frames have none.
#pragma once

#include <algorithm>
#include <cstdint>

namespace gpujpeg::rtp {

/// What a packet says of its place in a frame.
struct Position {
  std::int64_t number = 0;  ///< Its sequence number, counted on past each wrap.
  std::uint32_t timestamp = 0;
  std::uint32_t offset = 0;
  std::uint32_t end = 0;  ///< Of its data.
  bool is_first = false;
  bool is_last = false;
  /// The data of a frame may come after packets with nothing but headers.
  bool may_follow_headers = false;
  bool has_offset = true;       ///< ONVIF lets a packet without data leave it out.
  std::uint8_t field = 0;       ///< 1 or 2, as RFC 2435 numbers them, or 0 for a whole frame.
  std::size_t fingerprint = 0;  ///< Of its payload, if it is the first.

  /// Whether the two are of the two fields of one frame.
  bool complements(const Position& other) const {
    return field + other.field == 3 && timestamp == other.timestamp;
  }
};

/// How a frame's first packet compares with the one that had its numbers before.
enum class Likeness {
  unknown,
  copy,
  copy_of_opening,  ///< Of the stream's first frame, as when a still picture is sent afresh.
  different,
};

/// How the sender cuts its frames. A number is 0 if it is not known.
struct Spacing {
  double frame_packets = 0;
  double packet_bytes = 0;
};

/// Notices whether a sender fills its packets, as all do but those that send each restart interval
/// by itself.
class PacketSizes {
 public:
  void add(const Position& position) {
    if (position.is_last || position.end == position.offset) return;
    const std::uint64_t bytes = position.end - position.offset;
    if (packets_ == horizon) {
      packets_ /= 2;
      odd_packets_ /= 2;
      bytes_ /= 2;
    }
    odd_packets_ += 2 * bytes * packets_ < bytes_ || bytes * packets_ > 2 * bytes_;
    ++packets_;
    bytes_ += bytes;
  }

  Spacing spacing() const {
    return {.packet_bytes = packets_ > 8 * odd_packets_ + 1 ? 1.0 * bytes_ / packets_ : 0};
  }

 private:
  static constexpr std::uint64_t horizon = 1024;

  std::uint64_t packets_ = 0;
  std::uint64_t odd_packets_ = 0;
  std::uint64_t bytes_ = 0;
};

/// Whether two packets with one timestamp can be of one frame, if they were sent in this order.
inline bool can_share_frame(const Position& earlier, const Position& later,
                            const Spacing& spacing) {
  if (earlier.is_last) return false;
  if (!later.has_offset) return true;
  if (later.offset == 0) return earlier.end == 0 && later.may_follow_headers;
  const std::int64_t missing = later.number - earlier.number - 1;
  if (missing == 0) return true;
  if (later.offset <= earlier.offset && earlier.end > earlier.offset) return false;
  if (spacing.packet_bytes == 0 || earlier.end == 0) return true;
  // Between the end of one frame and the start of the next, about a frame's worth more packets are
  // missing than the offsets account for.
  const double surplus = missing - (1.0 * later.offset - earlier.end) / spacing.packet_bytes;
  return surplus < (spacing.frame_packets > 0 ? std::max(2.0, spacing.frame_packets / 2)
                                              : 2 + 0.75 * later.end / spacing.packet_bytes);
}

struct Extent {
  explicit Extent(const Position& position)
      : first(position), last(position), has_start(position.is_first), has_end(position.is_last) {}

  std::uint32_t timestamp() const { return first.timestamp; }
  std::int64_t span() const { return last.number - first.number + 1; }

  bool covers(const Position& position, const Spacing& spacing) const {
    if (position.timestamp != timestamp() || position.complements(first)) return false;
    if (position.number > last.number) return !has_end && can_share_frame(last, position, spacing);
    return position.number >= first.number || can_share_frame(position, first, spacing);
  }

  void include(const Position& position) {
    if (position.number < first.number) first = position;
    if (position.number > last.number) last = position;
    has_start |= position.is_first;
    has_end |= position.is_last;
  }

  /// Whether `next` starts with the very next packet.
  bool touches(const Extent& next) const {
    return next.has_start && next.first.number == last.number + 1;
  }

  Position first;  ///< The lowest and highest that have arrived.
  Position last;
  bool has_start;
  bool has_end;  ///< By the marker bit.
};

/// The newest that fits: with no timestamps, a frame that lacks its end may cover later packets.
template <typename Frames>
auto owner_among(Frames& frames, const Position& position, const Spacing& spacing) {
  const auto found = std::find_if(frames.rbegin(), frames.rend(), [&](const Extent& frame) {
    return frame.covers(position, spacing);
  });
  return found == frames.rend() ? frames.end() : std::prev(found.base());
}

}  // namespace gpujpeg::rtp
