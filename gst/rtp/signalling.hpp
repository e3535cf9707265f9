// What the RTP elements tell each other beside the payload: in caps, and in a header extension.
#pragma once

#include <gst/rtp/gstrtpbuffer.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "gst/common/handles.hpp"
#include "gst/transport/rtp.hpp"

namespace gpujpeg::plugin {

inline constexpr int rtp_clock_rate = 90000;

/// Payload type 26, or any other with the encoding name JPEG.
Owned<GstCaps> rtp_caps();

using rtp::FrameRate;

/// The fields that SDP has for a stream, as the stock elements name them.
struct StreamDescription {
  rtp::PictureSize size{};  ///< 0x0 if unknown.
  FrameRate rate{};

  static StreamDescription from_rtp_caps(const GstStructure* caps);
  Owned<GstStructure> to_rtp_fields() const;
};

/// Of a header extension with no labels.
inline constexpr std::size_t size_extension_bytes = 12;

/// An RFC 8285 header extension with the picture's exact size and the Packetizer's labels, from its
/// first byte to its last.
std::vector<std::uint8_t> header_extension(rtp::PictureSize size,
                                           std::span<const std::uint8_t> labels);

/// 0x0 if the packet has none.
rtp::PictureSize read_size_extension(GstRTPBuffer* packet);

/// Whether these caps give the extension's number to something else.
bool reassigns_size_extension(const GstStructure* caps);

/// Why labels would be lost or do harm behind this pad of a payloader, if they would.
std::optional<std::string_view> obstacle_to_labels(GstPad* source);

}  // namespace gpujpeg::plugin
