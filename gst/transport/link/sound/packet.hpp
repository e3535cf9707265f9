// Sound as the link carries it.
#pragma once

#include "gst/transport/link/wire.hpp"

namespace gpujpeg::link {

/// Of each channel, and also the rate of RTP's timestamps.
inline constexpr int samples_per_second = 48000;
inline constexpr int samples_per_ms = samples_per_second / 1000;
inline constexpr int most_channels = 8;
inline constexpr int position_bits = 28;

inline std::int64_t samples_in(Time time) { return whole_ticks_in(time, samples_per_second); }
inline Time time_of_samples(std::int64_t samples) {
  return time_of_ticks(samples, samples_per_second);
}

/// With the channels interleaved, and each sample's 24 bits at the top.
using Samples = std::vector<std::int32_t>;

enum class SoundCodec { opus, pcm };

struct SoundFormat {
  SoundCodec codec = SoundCodec::opus;
  int channels = 2;
  std::uint32_t positions = 0;  ///< A bit for each loudspeaker, as in GStreamer's channel mask.

  bool operator==(const SoundFormat&) const = default;
};

struct SoundPacket {
  SoundFormat format;
  std::uint32_t timestamp = 0;  ///< Of its first sample.
  Datagram payload{};
};

/// With the longest header and encryption's tag, that is well within any network's MTU.
inline constexpr std::size_t most_sound_bytes = 1152;

}  // namespace gpujpeg::link
