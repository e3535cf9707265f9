// What the encoder and the decoder both do with the fields of a frame.
#pragma once

#include <gst/video/video.h>

#include <span>

#include "gpujpeg/image.hpp"

namespace gpujpeg::plugin {

/// Every other row of `frame`, from `first_row`.
inline Image field_of(Image frame, int first_row, int height) {
  frame.height = height;
  for (Plane& plane : std::span(frame.planes).first(format_info(frame.format).plane_count)) {
    plane = {plane.data + first_row * plane.stride_bytes, 2 * plane.stride_bytes};
  }
  return frame;
}

/// No base class hands them on. If `info` is progressive, the same bits may mean something else.
inline void copy_field_flags(const GstVideoInfo& info, GstBuffer* from, GstBuffer* to) {
  constexpr guint flags =
      GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF | GST_VIDEO_BUFFER_FLAG_RFF;
  if (GST_VIDEO_INFO_IS_INTERLACED(&info)) GST_BUFFER_FLAG_SET(to, GST_BUFFER_FLAGS(from) & flags);
}

}  // namespace gpujpeg::plugin
