// One sender's sequence numbers: which have arrived, and which cannot be that sender's at all.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>

#include "gpujpeg/rtp.hpp"

namespace gpujpeg::rtp {

class Sequence {
 public:
  using Packet = Reassembler::Packet;

  explicit Sequence(const Packet& first)
      : ssrc_(first.ssrc),
        timestamp_(first.timestamp),
        lowest_(wrap + first.sequence),
        highest_(lowest_) {}

  /// False for a packet of another sender, or of this one after it has started again.
  bool admits(const Packet& packet) const {
    if (packet.ssrc != ssrc_) return false;
    const int ahead = distance(packet);
    const auto ticks = static_cast<std::int32_t>(packet.timestamp - timestamp_);
    // An outage moves both numbers on, and a seek moves only the timestamp.
    if (ahead > 0) return ahead <= max_dropout || (ticks >= 0 && ticks <= 10 * ticks_per_second);
    return ahead > -window && ticks <= 0 && ticks >= -ticks_per_second;
  }

  /// The packet's number, counted on past each wrap. It is positive.
  std::int64_t number_of(const Packet& packet) const { return highest_ + distance(packet); }

  /// For a packet that it admits. False if that has arrived before.
  bool record(const Packet& packet) {
    const std::int64_t number = number_of(packet);
    if (number > highest_) timestamp_ = packet.timestamp;
    if (number - highest_ >= window) {
      seen_.reset();
      highest_ = number;
    }
    while (highest_ < number) seen_.reset(++highest_ % window);
    if (seen_[number % window]) return false;
    seen_.set(number % window);
    lowest_ = std::min(lowest_, number);
    ++arrived_;
    return true;
  }

  /// How many numbers between the lowest and the highest have yet to arrive.
  std::uint64_t missing() const { return highest_ - lowest_ + 1 - arrived_; }

 private:
  static constexpr std::int64_t wrap = 1 << 16;
  static constexpr int window = 8192;       // Some frames of 8K.
  static constexpr int max_dropout = 3000;  // As in RFC 3550, A.1.
  static constexpr int ticks_per_second = 90000;

  int distance(const Packet& packet) const {
    return static_cast<std::int16_t>(packet.sequence - highest_);
  }

  std::uint32_t ssrc_;
  std::uint32_t timestamp_;  // That of the highest.
  std::int64_t lowest_;
  std::int64_t highest_;
  std::int64_t arrived_ = 0;
  std::bitset<window> seen_;
};

}  // namespace gpujpeg::rtp
