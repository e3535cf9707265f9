// RTP's own header (RFC 3550), and the header extensions (RFC 8285) that the link's sender adds.
#pragma once

#include <array>
#include <optional>

#include "gst/transport/link/sound/packet.hpp"
#include "gst/transport/rtp.hpp"

namespace gpujpeg::link {

/// What lets a receiver see at once that a packet is missing, and know when to ask again.
/// Each field of an interlaced picture is a frame by itself, and so is a packet of sound.
struct FrameNote {
  std::uint16_t index = 0;  ///< Of the packet in its frame.
  std::uint16_t count = 0;
  Time pause{};       ///< The longest that the pacer leaves between two of the frame's packets.
  Time round_trip{};  ///< 0 until it is known.
  rtp::FrameRate rate{};
  Time age{};  ///< From when it was taken until the sender had it.

  bool is_last() const { return index + 1 == count; }
  bool operator==(const FrameNote&) const = default;
};

/// A stream's first packets may be lost like any others. After more, the receiver has joined late.
inline constexpr int most_missed_at_start = 32;

using Salt = std::array<std::uint8_t, 12>;
using Nonce = std::array<std::uint8_t, 8>;

/// What lets a receiver start decrypting at any packet.
struct KeyNote {
  Salt salt{};
  std::uint32_t rollovers = 0;  ///< How often the sequence number has wrapped.
  Nonce echo{};                 ///< The receiver's latest, which shows that this is no recording.

  bool operator==(const KeyNote&) const = default;
};

struct RtpHeader {
  std::uint32_t ssrc = 0;
  std::uint16_t sequence = 0;
  std::uint32_t timestamp = 0;
  bool marker = false;
  rtp::PictureSize size{};
  std::optional<FrameNote> frame{};  ///< Other senders have none.
  std::optional<KeyNote> key{};
  std::optional<SoundFormat> sound{};  ///< In place of the size.
  bool skips_still = false;            ///< The payload is a still::Cutter's.

  int clock_rate() const { return sound ? samples_per_second : ticks_per_second; }
  bool operator==(const RtpHeader&) const = default;
};

struct RtpPacket : RtpHeader {
  rtp::HeaderExtension extension{};
  Bytes body{};  ///< All that follows the header, which SRTP encrypts.
  bool is_padded = false;

  /// Of a packet in the clear. None if the padding is longer than the body.
  std::optional<Bytes> payload() const;
};

/// Where both share a port (RFC 5761).
bool is_rtcp(Bytes datagram);

/// Whether an RTP packet is the last of its frame.
inline bool is_marked(Bytes packet) { return packet[1] >= 0x80; }

std::optional<RtpPacket> parse_rtp(Bytes datagram);

/// Of a packet of the link's, less its labels, payload and padding.
std::size_t rtp_header_bytes(bool has_key);

/// For a header that has its frame's note. `to` has exactly the room for the packet, and for any
/// padding that is wanted. The labels are the Packetizer's.
void write_rtp(const RtpHeader& header, const rtp::Payload& payload, std::span<std::uint8_t> to,
               Bytes labels = {});

/// Changes the echo in a packet that write_rtp() made with a key.
void set_echo(std::span<std::uint8_t> packet, const Nonce& echo);

}  // namespace gpujpeg::link
