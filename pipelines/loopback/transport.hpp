// The part of a loopback stream that goes from JPEG to JPEG.
#pragma once

#include "pipelines/support/pipeline.hpp"
#include "stream.hpp"

namespace gpujpeg::loopback {

inline constexpr int rtp_clock_rate = 90000;

/// In the words of gst-launch-1.0. Its ends are named "payloader" and "depayloader".
std::string describe_transport(const Settings& settings, const GstVideoInfo& video);

/// The same for our_link, with each end by itself.
Pair describe_link(const Settings& settings);

/// Gives the frames from the link the times that they had at the sender. The receiver is there
/// first, so its first frame is the first that was sent.
class SenderTime {
 public:
  void operator()(GstBuffer*& jpeg);

 private:
  std::optional<guint32> first_ticks_;
};

/// Lets the receiver take a free port, and tells the sender which.
void connect_and_play(const Settings& settings, pipelines::Pipeline& pipeline);

}  // namespace gpujpeg::loopback
