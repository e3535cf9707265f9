// Where the frames of a loopback stream come from.
#pragma once

#include <string>
#include <vector>

#include "frame.hpp"
#include "pipelines/support/pipeline.hpp"

namespace gpujpeg::loopback {

/// The frames of a file, a camera or any other GStreamer source.
class Capture {
 public:
  /// `source` is the start of a pipeline that gives raw video, in the words of gst-launch-1.0.
  explicit Capture(std::vector<std::string> source);

  /// Waits for a frame. Gives none at the end of the stream.
  Frame next();

 private:
  pipelines::Pipeline pipeline_;
};

/// Moves one I420 picture diagonally, wrapping round, for the cost of a copy per frame.
class Panorama {
 public:
  explicit Panorama(Frame picture);
  Panorama(Panorama&&) = default;
  ~Panorama();

  /// Any thread may ask for any frame.
  Frame frame(int number) const;

 private:
  Frame picture_;
  pipelines::Owned<GstBufferPool> pool_;
};

}  // namespace gpujpeg::loopback
