// How the decoder's input buffers become frames.
#pragma once

#include <gst/video/gstvideodecoder.h>

#include <cstddef>
#include <optional>

#include "gpujpeg/splitter.hpp"

namespace gpujpeg::plugin {

/// Looks for frames only where upstream does not deliver them, because that reads every byte.
/// Needs the stream lock.
class Framing {
 public:
  explicit Framing(GstVideoDecoder* base) : base_(base) {}

  /// These may end the frame that is being collected.
  void follow_caps(const GstCaps* caps);
  void follow_segment(const GstSegment& segment);

  /// The base class's `parse`: takes bytes out of `input`, up to the end of one frame.
  GstFlowReturn parse(GstAdapter* input, bool at_end);

  /// Hands over the frame that is being collected, as no more of it will come.
  GstFlowReturn end_frame();

  /// For when the base class has emptied its adapters.
  void flush() { progress_ = Progress(); }

  std::size_t skipped_bytes() const { return progress_.skipped_bytes; }

 private:
  enum class Mode {
    frames,  ///< Each buffer is one.
    bytes,   ///< Buffers are cut anywhere.
    either,  ///< Timed buffers with bare caps, from multipartdemux or as well from udpsrc.
  };

  struct Progress {
    Splitter splitter;
    std::size_t skipped_bytes = 0;
    bool at_buffer_start = true;
    bool after_open_frame = false;  ///< The last buffer began with SOI and did not end with EOI.
  };

  Mode wanted_mode() const;
  void update_mode();
  std::optional<Splitter::Piece> next_piece(GstAdapter* input);

  GstVideoDecoder* base_;
  std::optional<bool> parsed_;
  bool sized_ = false;
  bool timed_ = false;
  bool reversed_ = false;
  Mode mode_ = Mode::bytes;
  Progress progress_;
};

}  // namespace gpujpeg::plugin
