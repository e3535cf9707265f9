// Turns packets into unbroken sound that keeps time with the receiver's clock.
#pragma once

#include <optional>

#include "gst/transport/link/sound/codec.hpp"

namespace gpujpeg::link {

/// No two clocks run at quite the same speed. So that nothing downstream has to make up for that,
/// it leaves out or repeats a sample now and then.
class SoundPlayer {
 public:
  struct Sound {
    Samples samples;
    std::int64_t start = 0;  ///< In samples since the clock's zero.
    bool follows_on = true;  ///< From the end of the sound before.
  };

  /// Packets come in order, with gaps. `due` is when the first sample should be heard. A packet
  /// that comes too early may give no samples.
  Result<Sound> play(const SoundPacket& packet, Time due);

 private:
  Status start(const SoundPacket& packet);
  void align(Samples& samples, std::int64_t early_by);

  SoundFormat format_;
  std::unique_ptr<SoundDecoder> decoder_;
  std::uint32_t next_timestamp_ = 0;
  std::optional<std::int64_t> end_;  // Of the sound so far.
  std::int64_t unslipped_ = 0;       // Samples since the last slip.
};

}  // namespace gpujpeg::link
