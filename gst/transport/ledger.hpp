// The frames whose turn has passed. It knows their late packets, so that none comes out again, and
// reckons how many frames between them never showed.
#pragma once

#include <deque>
#include <optional>

#include "gst/transport/extent.hpp"
#include "gst/transport/rtp.hpp"

namespace gpujpeg::rtp {

/// What the latest frames say of the sender. A number is 0 if it is not known.
struct Pace {
  double frame_ticks = 0;
  double frame_packets = 0;
  double packet_bytes = 0;
  int pictures = 1;  ///< 2 where fields share a timestamp. `frame_packets` is then a field's.
  bool has_steady_rate = false;
  bool has_steady_size = false;
};

class Ledger {
 public:
  struct Entry : Extent {
    bool was_whole = false;
    bool had_late_packet = false;
    std::int64_t unseen_before = 0;  ///< Frames, as counted in frames_lost.
    bool directly_follows = false;

    bool reached_its_end() const { return has_end || was_whole; }
  };

  explicit Ledger(Reassembler::Counts& counts) : counts_(counts) {}

  /// Counts the frames that are missing before this one. The caller counts the frame itself.
  void add(const Extent& frame, bool was_whole);

  /// Whether the packet comes too late to open a frame.
  bool has_passed(const Position& position) const;
  /// Counts such a packet, and its frame if that is news.
  void add_late(const Position& position);

  /// For each new packet.
  void note_size(const Position& position) { packet_sizes_.add(position); }

  /// For telling apart the frames that have this timestamp. Where timestamps stand still that is
  /// often needed, and the last frame is the model whatever the sender's habits.
  Spacing spacing_at(std::uint32_t timestamp) const {
    const bool stands_still = !entries_.empty() && entries_.back().timestamp() == timestamp;
    return stands_still && spacing_.frame_packets > 0 ? spacing_ : packet_sizes_.spacing();
  }
  Pace pace() const;

  /// Oldest first.
  const std::deque<Entry>& entries() const { return entries_; }
  bool has_forgotten() const { return has_forgotten_; }

 private:
  void recount_before(std::size_t index);
  void forget_oldest();

  Reassembler::Counts& counts_;
  std::deque<Entry> entries_;
  Spacing spacing_;  // Of the last frame that had both its ends.
  PacketSizes packet_sizes_;
  bool knows_rate_ = false;
  bool has_forgotten_ = false;
};

}  // namespace gpujpeg::rtp
