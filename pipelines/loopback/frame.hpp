// Raw frames and their samples.
#pragma once

#include <gst/gst.h>
#include <gst/video/video.h>

#include <cstdint>
#include <span>

#include "pipelines/support/owned.hpp"

namespace gpujpeg::loopback {

/// A raw frame with its caps.
using Frame = pipelines::Owned<GstSample>;

/// Takes over `buffer`.
Frame make_frame(GstBuffer* buffer, const GstVideoInfo& info);

GstVideoInfo info_of(const Frame& frame);

/// A frame's samples on the host. CUDA memory is downloaded for it. For planar formats.
class MappedFrame {
 public:
  explicit MappedFrame(const Frame& frame, GstMapFlags flags = GST_MAP_READ);
  MappedFrame(const MappedFrame&) = delete;
  MappedFrame& operator=(const MappedFrame&) = delete;
  ~MappedFrame() { gst_video_frame_unmap(&frame_); }

  int planes() const { return GST_VIDEO_FRAME_N_PLANES(&frame_); }
  int rows(int plane) const { return GST_VIDEO_FRAME_COMP_HEIGHT(&frame_, plane); }
  std::span<std::uint8_t> row(int plane, int y) const;

 private:
  GstVideoFrame frame_{};
};

}  // namespace gpujpeg::loopback
