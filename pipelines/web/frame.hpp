// A JPEG made ready for every viewer at once.
#pragma once

#include <gst/gst.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace gpujpeg::pipelines::web {

using Clock = std::chrono::steady_clock;

inline const std::string boundary = "gpujpeg-frame";

/// Of the whole picture, which may have twice the lines of its JPEG.
struct Shape {
  int width = 0;
  int height = 0;
  double pixel_aspect = 1;
};

struct Frame {
  std::string part;       ///< Of a multipart stream: boundary, headers and JPEG.
  std::string_view jpeg;  ///< Within `part`.
  Shape shape;
  Clock::time_point time = Clock::now();
  std::uint64_t number = 0;  ///< In the order of showing, from 1.
};

/// Copies the buffer's first JPEG. Null if it has none.
std::shared_ptr<Frame> make_frame(GstBuffer* buffer, const GstCaps* caps);

}  // namespace gpujpeg::pipelines::web
