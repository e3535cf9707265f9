#include "mapped_frame.hpp"

#include <cstddef>
#include <cstdint>

namespace gpujpeg::plugin {

MappedFrame::MappedFrame(GstBuffer* buffer, const FrameLayout& layout, GstMapFlags mode,
                         const SharedCudaContext* cuda)
    : description_(layout.image) {
  const int device_flag = cuda ? cuda->device_map_flag(buffer) : 0;
  mapped_ = gst_video_frame_map(&frame_, &layout.info, buffer, GstMapFlags(mode | device_flag));
  if (!mapped_ || !device_flag) return;
  // Only after the map, which may itself queue an upload on the memory's stream.
  access_ = cuda->access(buffer);
  if (mode & GST_MAP_WRITE) written_in_ = cuda;
}

MappedFrame::~MappedFrame() {
  if (written_in_) written_in_->mark_complete(frame_.buffer);
  if (mapped_) gst_video_frame_unmap(&frame_);
}

Result<Image> MappedFrame::image() const {
  if (!mapped_) {
    return Error{ErrorKind::invalid_argument, "the buffer is too small or cannot be mapped"};
  }
  Image image = description_;
  image.memory = access_.memory;
  for (int plane = 0; plane < format_info(image.format).plane_count; ++plane) {
    if (!holds_plane(plane)) {
      return Error{ErrorKind::invalid_argument, "the buffer's strides do not fit its size"};
    }
    image.planes[plane] = {static_cast<std::uint8_t*>(frame_.data[plane]),
                           static_cast<std::size_t>(frame_.info.stride[plane])};
  }
  return image;
}

// GStreamer takes a GstVideoMeta on trust, and one stray access on the GPU ends every stream that
// shares the context.
bool MappedFrame::holds_plane(int plane) const {
  const PlaneSize size =
      plane_size(description_.format, description_.width, description_.height, plane);
  const int stride_bytes = frame_.info.stride[plane];
  if (stride_bytes < 0 || static_cast<std::size_t>(stride_bytes) < size.row_bytes) return false;

  const GstMapInfo& map = frame_.map[frame_.meta ? plane : 0];
  const std::size_t offset = static_cast<const guint8*>(frame_.data[plane]) - map.data;
  return offset <= map.size && (size.rows - 1) * stride_bytes + size.row_bytes <= map.size - offset;
}

}  // namespace gpujpeg::plugin
