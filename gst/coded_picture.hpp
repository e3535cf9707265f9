// What one of the decoder's input frames holds: a JPEG, or one for each of two fields.
#pragma once

#include <gst/video/video.h>

#include <cstdint>
#include <span>

#include "gpujpeg/decoder.hpp"

namespace gpujpeg::plugin {

/// All about a picture that the output's caps depend on.
struct PictureShape {
  int width = 0;
  int height = 0;
  PixelFormat format = PixelFormat::i420;
  ColorSpace color{};
  GstVideoFieldOrder field_order = GST_VIDEO_FIELD_ORDER_UNKNOWN;  ///< Known only if woven.

  bool is_woven() const { return field_order != GST_VIDEO_FIELD_ORDER_UNKNOWN; }
  bool operator==(const PictureShape&) const = default;
};

struct CodedPicture {
  PictureShape shape;
  JpegInfo headers;  ///< Of `first`.
  std::span<const std::uint8_t> first;
  std::span<const std::uint8_t> second{};  ///< The later field. Empty if it was lost.
};

/// Reads headers only, unless `container` gives about twice the JPEG's height: then it looks for
/// a second field. Without one, the JPEG is the whole picture, unless the stream `was_woven`.
Result<CodedPicture> read_picture(std::span<const std::uint8_t> bytes,
                                  const GstVideoInfo* container, bool was_woven,
                                  std::uint64_t max_pixels);

}  // namespace gpujpeg::plugin
