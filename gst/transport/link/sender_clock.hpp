// Tells from a stream's RTP timestamps when its pictures or sound were taken, by the receiver's
// clock.
//
// Each packet says how old its contents were when it left. Its arrival, less that age, is when they
// were taken plus the time on the way. The quickest of the recent packets met no queue, and that
// time is the same for all streams between two hosts. So pictures and sound line up, though their
// receivers know nothing of each other, and both follow the sender's clock as it drifts.
#pragma once

#include <deque>
#include <optional>

#include "gst/transport/link/wire.hpp"

namespace gpujpeg::link {

/// The least of the values from the last second.
class RecentLeast {
 public:
  Time add(Time value, Time now);
  void clear() { rising_.clear(); }

 private:
  struct Entry {
    Time value;
    Time added_at;
  };
  std::deque<Entry> rising_;
};

class SenderClock {
 public:
  struct Reading {
    std::uint32_t ssrc = 0;
    std::uint32_t timestamp = 0;
    Time time{};  ///< A packet's arrival, less its age.
  };

  explicit SenderClock(int ticks_in_second) : rate_(ticks_in_second) {}

  /// `now` is on the reading's clock.
  void read(const Reading& reading, Time now);

  /// For one that is near the last reading's.
  Time time_at(std::uint32_t timestamp) const;

 private:
  Time sender_time(std::uint32_t timestamp) const;

  int rate_;
  std::optional<std::uint32_t> ssrc_;
  std::int64_t ticks_ = 0;  // The last reading's timestamp, counted on past each wrap.
  Time read_at_{};
  RecentLeast offsets_;
  Time offset_{};
};

}  // namespace gpujpeg::link
