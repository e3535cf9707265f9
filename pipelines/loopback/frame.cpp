#include "frame.hpp"

#include <stdexcept>

namespace gpujpeg::loopback {

Frame make_frame(GstBuffer* buffer, const GstVideoInfo& info) {
  const pipelines::Owned<GstCaps> caps(gst_video_info_to_caps(&info));
  Frame frame(gst_sample_new(buffer, caps.get(), nullptr, nullptr));
  gst_buffer_unref(buffer);
  return frame;
}

GstVideoInfo info_of(const Frame& frame) {
  GstVideoInfo info;
  if (!gst_video_info_from_caps(&info, gst_sample_get_caps(frame.get()))) {
    throw std::runtime_error("a frame is not raw video");
  }
  return info;
}

MappedFrame::MappedFrame(const Frame& frame, GstMapFlags flags) {
  const GstVideoInfo info = info_of(frame);
  if (!gst_video_frame_map(&frame_, &info, gst_sample_get_buffer(frame.get()), flags)) {
    throw std::runtime_error("cannot map a frame");
  }
}

std::span<std::uint8_t> MappedFrame::row(int plane, int y) const {
  auto* data = static_cast<std::uint8_t*>(GST_VIDEO_FRAME_PLANE_DATA(&frame_, plane));
  return {data + std::ptrdiff_t{y} * GST_VIDEO_FRAME_PLANE_STRIDE(&frame_, plane),
          static_cast<std::size_t>(GST_VIDEO_FRAME_COMP_WIDTH(&frame_, plane))};
}

}  // namespace gpujpeg::loopback
