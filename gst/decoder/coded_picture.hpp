// What one of the decoder's output frames is made from: a JPEG, or one for each of two fields.
#pragma once

#include <gst/video/video.h>

#include <optional>

#include "gpujpeg/decoder.hpp"
#include "gpujpeg/stream.hpp"

namespace gpujpeg::plugin {

/// All about a picture that the output's caps depend on.
struct PictureShape {
  int width = 0;
  int height = 0;
  PixelFormat format = PixelFormat::i420;
  ColorSpace color{};
  GstVideoFieldOrder field_order = GST_VIDEO_FIELD_ORDER_UNKNOWN;  ///< Known only if woven.
  bool halves_rate = false;   ///< The input's caps count fields, two of which make it.
  int scale_denominator = 1;  ///< The width and height have been divided by it.

  int scaled(int length) const { return (length + scale_denominator - 1) / scale_denominator; }
  bool is_woven() const { return field_order != GST_VIDEO_FIELD_ORDER_UNKNOWN; }
  bool operator==(const PictureShape&) const = default;
};

struct CodedPicture {
  PictureShape shape;
  stream::Jpeg first;
  std::optional<stream::Jpeg> second{};  ///< The later field, unless one of the two was lost.

  void scale_down(int denominator) {
    shape.scale_denominator = denominator;
    shape.width = shape.scaled(shape.width);
    shape.height = shape.scaled(shape.height);
  }

  View view() const { return {shape.scale_denominator}; }
  bool was_repaired() const { return first.repairs.any() || (second && second->repairs.any()); }
};

}  // namespace gpujpeg::plugin
