// A video buffer as an Image for the codec.
#pragma once

#include <gst/video/video.h>

#include <cstddef>

#include "gpujpeg/image.hpp"
#include "gpujpeg/result.hpp"
#include "gst/memory/cuda_sharing.hpp"

namespace gpujpeg::plugin {

/// The negotiated kind of raw frame, said once for GStreamer and once for the codec.
struct FrameLayout {
  GstVideoInfo info;
  Image image;  ///< Without planes.
};

/// What a buffer's GstVideoCropMeta selects, or else all that `info` describes.
GstVideoRectangle visible_part(GstBuffer* buffer, const GstVideoInfo& info);

/// CUDA memory stays on the GPU if `cuda` is given; everything else is mapped for the host.
/// The codec must have finished with the frame before this is destroyed.
class MappedFrame {
 public:
  MappedFrame(GstBuffer* buffer, const FrameLayout& layout, GstMapFlags mode,
              const SharedCudaContext* cuda, StreamChoice choice = StreamChoice::of_memory);
  MappedFrame(const MappedFrame&) = delete;
  MappedFrame& operator=(const MappedFrame&) = delete;
  ~MappedFrame();

  /// An error if the buffer does not hold the frame that the caps describe.
  Result<Image> image() const;
  /// The same for a part of the frame.
  Result<Image> image(const GstVideoRectangle& part) const;

  /// GStreamer gives both fields of 4:2:0 the same number of chroma rows, which can be one more
  /// than the image has. This fills it in, once the image has been written.
  void complete_fields() const;

  CudaStream stream() const { return access_.stream; }

 private:
  std::size_t offset_in_plane(int plane, int x, int y) const;
  bool holds_plane(int plane, std::size_t offset, PlaneSize size) const;

  Image description_;
  GstVideoFrame frame_{};
  bool mapped_ = false;
  FrameAccess access_;
  const SharedCudaContext* written_in_ = nullptr;
};

}  // namespace gpujpeg::plugin
