#include "gst/transport/link/observer.hpp"

#include <cmath>
#include <utility>

namespace gpujpeg::link {

void Observer::see(const RtpHeader& packet, std::size_t bytes, bool is_timely, Time stamp,
                   Time now) {
  const std::int64_t number = unwrap(packet.sequence, highest_);
  highest_ = std::max(highest_, number);

  // RFC 3550, 6.4.1.
  const std::uint32_t lag = ticks_in(stamp, packet.clock_rate()) - packet.timestamp;
  const auto change = static_cast<std::int32_t>(lag - lag_ticks_.value_or(lag));
  jitter_ticks_ += (std::abs(static_cast<double>(change)) - jitter_ticks_) / 16;
  lag_ticks_ = lag;

  if (!packet.frame) return;
  const std::int64_t start = number - packet.frame->index;
  if (is_timely && std::exchange(frame_start_, start) != start) {
    end_run();
    frame_seen_at_ = now;
    run_ = {{}, stamp, now};
  }
  if (!run_) return;
  // Packets that the host took in together have one stamp, and show no duration.
  if (stamp > run_->first_stamp) {
    run_->bytes += bytes;
  } else if (is_timely) {
    run_->transit.first = packet.sequence;
  }
  if (is_timely) {
    run_->transit.last = packet.sequence;
    run_->transit.bytes = run_->bytes;
    run_->transit.duration = stamp - run_->first_stamp;
    run_->last_seen_at = now;
  }
  if (packet.frame->is_last() && start == frame_start_) end_run();
}

void Observer::end_run() {
  if (run_ && ended_.size() < most_transits) ended_.push_back(*run_);
  run_.reset();
}

void Observer::see(const SenderInfo& info, Time now) {
  sender_time_ = info.short_time();
  sender_heard_at_ = now;
}

std::vector<Transit> Observer::take_transits(Time now) {
  std::vector<Transit> transits;
  for (const Run& run : std::exchange(ended_, {})) {
    transits.push_back(run.transit);
    transits.back().held = now - run.last_seen_at;
  }
  return transits;
}

Reception Observer::take_reception(std::uint64_t lost, Time now) {
  const std::uint64_t expected = highest_ - std::exchange(reported_highest_, highest_);
  const std::uint64_t newly_lost = lost - std::min(lost, std::exchange(reported_lost_, lost));
  const double since = sender_time_ != 0 ? seconds_in(now - sender_heard_at_) * 65536 : 0;
  return {static_cast<std::uint8_t>(
              expected != 0 ? std::min<std::uint64_t>(256 * newly_lost / expected, 255) : 0),
          static_cast<std::uint32_t>(lost),
          static_cast<std::uint32_t>(highest_),
          static_cast<std::uint32_t>(jitter_ticks_),
          sender_time_,
          static_cast<std::uint32_t>(std::min<double>(since, UINT32_MAX))};
}

}  // namespace gpujpeg::link
