// A measured RTP stream from gpujpegenc to gpujpegdec, over UDP on 127.0.0.1.
#pragma once

#include <cstdint>
#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "handles.hpp"

namespace gpujpeg::loopback {

struct Settings {
  std::string backend = "auto";
  bool cuda_memory = false;  ///< For the raw frames at both ends.
  int quality = 85;
  int mtu = 1400;
};

struct Figures {
  std::string encoder_backend;
  std::string decoder_backend;
  int sent = 0;
  int received = 0;
  int sent_from_cuda_memory = 0;
  int received_in_cuda_memory = 0;
  double frames_per_second = 0;  ///< As they left the decoder.
  double megabits_per_second = 0;
  std::vector<double> latencies_ms;  ///< From encoder input to decoder output, ascending.
};

std::ostream& operator<<(std::ostream& out, const Figures& figures);

/// Gives frame `number`, or nothing to end the stream. The caps must stay the same, and have a
/// frame rate. Its timestamps are overwritten.
using Source = std::function<Frame(int number)>;

/// Takes a decoded frame, which has the format and colorimetry of the one that was sent.
using Sink = std::function<void(int number, Frame frame)>;

/// Whether the cuda backend works here, and both it and cudaupload take CUDA memory.
bool cuda_memory_works();

/// Sends at the source's frame rate, or as fast as it can if that is less.
/// Calls `source` and `sink` on different threads.
Figures stream(const Settings& settings, const Source& source, const Sink& sink);

}  // namespace gpujpeg::loopback
