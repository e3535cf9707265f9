// Cuts sound into packets.
#pragma once

#include <optional>

#include "gst/transport/link/sound/codec.hpp"

namespace gpujpeg::link {

class SoundCutter {
 public:
  struct Cut {
    SoundPacket packet;
    Time time;  ///< Of its first sample, on the clock that push() was given.
  };

  /// Call it before the first push(). Samples that are still waiting are dropped.
  Status set_format(const SoundFormat& format, int bits_per_second);

  /// `time` is that of the first sample. With none, they follow on from the last.
  void push(std::span<const std::int32_t> samples, std::optional<Time> time);

  /// Adds just enough silence for all that was pushed to be heard.
  void finish();

  /// Call it until it gives nothing.
  std::optional<Cut> pop();

 private:
  std::int64_t waiting() const { return (std::ssize(samples_) - taken_) / format_.channels; }

  SoundFormat format_;
  std::unique_ptr<SoundEncoder> encoder_;
  Samples samples_;
  std::ptrdiff_t taken_ = 0;
  std::uint32_t timestamp_ = 0;   // Of the first that is waiting.
  std::optional<Time> end_time_;  // Of the last that was pushed.
};

}  // namespace gpujpeg::link
