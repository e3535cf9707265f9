#include "coded_picture.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>

#include "gpujpeg/splitter.hpp"

namespace gpujpeg::plugin {
namespace {

using Bytes = std::span<const std::uint8_t>;

/// GStreamer counts a frame's bytes in 32 bits, with four to a pixel and rows padded like this.
bool fits_video_frame(const PictureShape& shape) {
  return std::uint64_t(GST_ROUND_UP_128(shape.width)) * shape.height < G_MAXUINT / 4;
}

/// Either side may have rounded its height up to whole blocks.
bool could_be_field(const JpegInfo& jpeg, const GstVideoInfo& container) {
  constexpr int two_blocks = 16;
  return container.width == jpeg.width && container.height > jpeg.height &&
         std::abs(container.height - 2 * jpeg.height) < two_blocks;
}

/// From the second SOI on, or empty.
Bytes second_jpeg(Bytes bytes) {
  Splitter splitter;
  bool first_ended = false;
  while (const auto piece = splitter.next(bytes)) {
    const bool in_frame =
        piece->role == Splitter::Role::part || piece->role == Splitter::Role::last_part;
    if (first_ended && in_frame) return bytes;
    first_ended |= piece->role == Splitter::Role::last_part;
    bytes = bytes.subspan(piece->size);
  }
  return {};
}

void find_fields(CodedPicture& picture, const GstVideoInfo& container, bool was_woven) {
  const JpegInfo& first = picture.headers;
  const Bytes rest = second_jpeg(picture.first);
  const Result<JpegInfo> second = probe(rest, UINT64_MAX);
  const bool paired = second && second->width == first.width && second->height == first.height;
  if (!paired && !was_woven) return;

  picture.first = picture.first.first(picture.first.size() - rest.size());
  if (paired) picture.second = rest;
  picture.shape.height = std::min(container.height, 2 * first.height);
  const GstVideoFieldOrder order = GST_VIDEO_INFO_FIELD_ORDER(&container);
  picture.shape.field_order =
      order == GST_VIDEO_FIELD_ORDER_UNKNOWN ? GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST : order;
}

}  // namespace

Result<CodedPicture> read_picture(Bytes bytes, const GstVideoInfo* container, bool was_woven,
                                  std::uint64_t max_pixels) {
  const Result<JpegInfo> jpeg = probe(bytes, max_pixels);
  if (!jpeg) return jpeg.error();
  CodedPicture picture{{jpeg->width, jpeg->height, jpeg->format, jpeg->color}, *jpeg, bytes};
  if (container && could_be_field(*jpeg, *container)) find_fields(picture, *container, was_woven);
  if (!fits_video_frame(picture.shape)) {
    return Error{ErrorKind::over_limit, std::to_string(picture.shape.width) + "x" +
                                            std::to_string(picture.shape.height) +
                                            " pixels are too many for a GStreamer video frame"};
  }
  return picture;
}

}  // namespace gpujpeg::plugin
