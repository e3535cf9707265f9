// A measured RTP stream from an encoder to a decoder, over UDP on 127.0.0.1.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "frame.hpp"
#include "meter.hpp"

namespace gpujpeg::loopback {

/// Elements, in the words of gst-launch-1.0.
struct Pair {
  std::string sending;
  std::string receiving;
};

inline const Pair our_link{"rtpgpujpegsink", "rtpgpujpegsrc"};  ///< It has its own sockets.
inline const Pair our_rtp{"rtpgpujpegpay", "rtpgpujpegdepay"};
inline const Pair stock_rtp{"rtpjpegpay", "rtpjpegdepay"};

struct Settings {
  std::string backend = "auto";
  bool cuda_memory = false;  ///< For the raw frames at both ends.
  int quality = 85;
  int mtu = 1400;
  Pair rtp = our_rtp;
  std::string key_file{};  ///< For our_link.
  /// In the place of ours. It chooses the format of the decoded frames.
  std::optional<Pair> codec{};
  /// Frames that may wait for the decoder. When more come, the oldest is dropped.
  int backlog = 60;
  /// After the last frame is sent, those that have not come within this time are lost.
  std::chrono::milliseconds patience{5000};
  /// So many frames at the start are left out of the latencies.
  int warm_up_frames = 0;
  /// In the place of UDP: asked for each packet, with its frame's number, whether it is lost.
  /// Frames then cross as fast as they can and nothing else is lost, so a run can be repeated.
  std::function<bool(int number)> loses_packet{};

  bool uses_link() const { return rtp.sending == our_link.sending; }
  bool is_simulated() const { return loses_packet != nullptr; }
};

/// Gives frame `number`, or nothing to end the stream. The caps must stay the same, and have a
/// frame rate. Its timestamps are overwritten.
using Source = std::function<Frame(int number)>;

/// Takes a decoded frame, which has the format and colorimetry of the one that was sent.
using Sink = std::function<void(int number, Frame frame)>;

/// From "source", past "start", to a JPEG; and from a JPEG to "sink".
Pair describe_codec(const Settings& settings, const GstVideoInfo& video);

/// Pushes `frame`, which is number 0, and then the rest of the source. Returns how many went in.
int feed(GstElement* appsrc, Frame frame, const Source& source, GstClockTime duration,
         bool is_paced);

/// Whether the cuda backend works here, and both it and cudaupload take CUDA memory.
bool cuda_memory_works();

/// Sends at the source's frame rate, or as fast as it can if that is less.
/// Calls `source` and `sink` on different threads.
Figures stream(const Settings& settings, const Source& source, const Sink& sink);

}  // namespace gpujpeg::loopback
