// What the two ends tell each other: reports (RFC 3550), requests for packets (RFC 4585), and the
// link's own measurements.
#pragma once

#include <optional>

#include "gst/transport/link/wire.hpp"

namespace gpujpeg::link {

struct SenderInfo {
  std::uint64_t ntp_time = 0;
  std::uint32_t timestamp = 0;
  std::uint32_t packets = 0;
  std::uint32_t payload_bytes = 0;

  /// How a receiver's report names this one.
  std::uint32_t short_time() const { return ntp_time >> 16; }
  bool operator==(const SenderInfo&) const = default;
};

/// A report block. Its losses are those that are left after repair.
struct Reception {
  std::uint8_t lost_in_256 = 0;  ///< Since the last report.
  std::uint32_t lost = 0;
  std::uint32_t highest = 0;
  std::uint32_t jitter_ticks = 0;
  std::uint32_t sender_time = 0;  ///< The short_time() of the sender's last report, or 0.
  std::uint32_t time_since = 0;   ///< In 65536ths of a second.

  bool operator==(const Reception&) const = default;
};

/// How one frame's packets arrived, from the first that did to the last.
struct Transit {
  std::uint16_t first = 0;  ///< Sequence numbers.
  std::uint16_t last = 0;
  std::uint32_t bytes = 0;  ///< All that came after the first, repairs included.
  Time duration{};
  Time held{};  ///< From the last packet until this was sent.

  bool operator==(const Transit&) const = default;
};

/// Only the link's receiver sends these.
struct Measurements {
  std::uint64_t packets_missed = 0;  ///< Before repair.
  std::uint64_t packets_lost = 0;    ///< After it. A report block's count can be full in a day.
  std::uint32_t socket_drops = 0;
  Time delay{};
  std::vector<Transit> transits{};
  bool reads_still = false;  ///< It can put back what a still::Cutter leaves out.

  bool operator==(const Measurements&) const = default;
};

/// One compound packet.
struct Rtcp {
  std::uint32_t ssrc = 0;  ///< Of whoever sends it.
  std::optional<SenderInfo> sender{};
  bool says_goodbye = false;

  std::uint32_t source = 0;  ///< The stream that the rest is about.
  std::optional<Reception> reception{};
  std::vector<std::uint16_t> requests{};  ///< Sequence numbers, in the order of sending.
  std::optional<Measurements> measurements{};

  bool operator==(const Rtcp&) const = default;
};

/// With these, a packet stays under 1,200 bytes. The parser reads no more either.
inline constexpr std::size_t most_requests = 200;
inline constexpr std::size_t most_transits = 8;

/// Streams that belong together have one `programme`, from which their canonical name is made.
Datagram write_rtcp(const Rtcp& rtcp, std::optional<std::uint32_t> programme = {});

/// The SSRC that it starts with, which encryption leaves in the clear.
std::optional<std::uint32_t> author_of(Bytes datagram);

/// None if it is malformed. What it says of other streams than `source` is left out.
std::optional<Rtcp> parse_rtcp(Bytes datagram, std::uint32_t source);

}  // namespace gpujpeg::link
