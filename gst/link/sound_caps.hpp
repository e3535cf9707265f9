// The raw audio that the link's sound elements take and give.
#pragma once

#include <bit>

#include "gst/common/handles.hpp"
#include "gst/transport/link/sound/packet.hpp"

namespace gpujpeg::plugin {

inline constexpr int default_sound_port = 5006;

inline Owned<GstCaps> sound_caps() {
  return Owned<GstCaps>(gst_caps_new_simple(
      "audio/x-raw",                                                              //
      "format", G_TYPE_STRING, G_BYTE_ORDER == G_BIG_ENDIAN ? "S32BE" : "S32LE",  //
      "layout", G_TYPE_STRING, "interleaved",                                     //
      "rate", G_TYPE_INT, link::samples_per_second,                               //
      "channels", GST_TYPE_INT_RANGE, 1, link::most_channels, nullptr));
}

// A mask that does not name each channel once would be refused downstream.
inline Owned<GstCaps> sound_caps(const link::SoundFormat& format) {
  Owned<GstCaps> caps = sound_caps();
  gst_caps_set_simple(caps.get(), "channels", G_TYPE_INT, format.channels, nullptr);
  const bool has_positions = std::popcount(format.positions) == format.channels;
  if (has_positions || format.channels > 2) {
    gst_caps_set_simple(caps.get(), "channel-mask", GST_TYPE_BITMASK,
                        guint64{has_positions ? format.positions : 0}, nullptr);
  }
  return caps;
}

inline link::SoundFormat sound_format(const GstCaps* caps, link::SoundCodec codec) {
  link::SoundFormat format{codec};
  guint64 mask = 0;
  const GstStructure* fields = gst_caps_get_structure(caps, 0);
  gst_structure_get_int(fields, "channels", &format.channels);
  gst_structure_get(fields, "channel-mask", GST_TYPE_BITMASK, &mask, nullptr);
  format.positions = mask >> link::position_bits == 0 ? mask : 0;
  return format;
}

}  // namespace gpujpeg::plugin
