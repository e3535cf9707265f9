// A video buffer as an Image for the codec.
#pragma once

#include <gst/video/video.h>

#include "cuda_sharing.hpp"
#include "gpujpeg/image.hpp"
#include "gpujpeg/result.hpp"

namespace gpujpeg::plugin {

/// The negotiated kind of raw frame, said once for GStreamer and once for the codec.
struct FrameLayout {
  GstVideoInfo info;
  Image image;  ///< Without planes.
};

/// CUDA memory stays on the GPU if `cuda` is given; everything else is mapped for the host.
/// The codec must have finished with the frame before this is destroyed.
class MappedFrame {
 public:
  MappedFrame(GstBuffer* buffer, const FrameLayout& layout, GstMapFlags mode,
              const SharedCudaContext* cuda);
  MappedFrame(const MappedFrame&) = delete;
  MappedFrame& operator=(const MappedFrame&) = delete;
  ~MappedFrame();

  /// An error if the buffer does not hold the frame that the caps describe.
  Result<Image> image() const;
  CudaStream stream() const { return access_.stream; }

 private:
  bool holds_plane(int plane) const;

  Image description_;
  GstVideoFrame frame_{};
  bool mapped_ = false;
  FrameAccess access_;
  const SharedCudaContext* written_in_ = nullptr;
};

}  // namespace gpujpeg::plugin
