// One of the decoder's frames in flight, with a codec of its own.
#pragma once

#include <optional>
#include <utility>

#include "mapped_frame.hpp"
#include "picture_decoder.hpp"
#include "stats.hpp"

namespace gpujpeg::plugin {

struct DecoderSlot {
  explicit DecoderSlot(PictureDecoder codec) : decoder(std::move(codec)) {}

  void decode(const SharedCudaContext* cuda, StreamChoice choice) {
    const auto start_time = Stats::Clock::now();
    concealed.reset();
    const MappedFrame raw(frame->output_buffer, layout, GST_MAP_WRITE, cuda, choice);
    const Result<Image> image = raw.image();
    status = image ? decoder.decode(picture, *image, raw.stream()) : image.error();
    time = Stats::Clock::now() - start_time;
  }

  /// After decode() found damage. `previous` has the same layout, or is null.
  void conceal(const SharedCudaContext* cuda, GstBuffer* previous) {
    const auto start_time = Stats::Clock::now();
    concealed = status.error();
    const MappedFrame raw(frame->output_buffer, layout, GST_MAP_WRITE, cuda);
    std::optional<MappedFrame> before;
    std::optional<Image> filling;
    if (previous) {
      const Result<Image> found = before.emplace(previous, layout, GST_MAP_READ, cuda).image();
      if (found) filling = *found;
    }
    const Result<Image> image = raw.image();
    status = image ? decoder.conceal(picture, *image, filling ? &*filling : nullptr, raw.stream())
                   : image.error();
    time += Stats::Clock::now() - start_time;
  }

  void count(Stats& stats, Backend backend) const {
    stats.count_frame(gst_buffer_get_size(frame->input_buffer), time);
    stats.concealed += concealed.has_value();
    const bool cpu_read_scan = picture.headers.coding != Coding::sequential || concealed;
    stats.path = backend == Backend::cpu ? "cpu" : cpu_read_scan ? "hybrid" : "gpu";
  }

  void flag_output() const {
    GstBuffer* buffer = frame->output_buffer;
    if (concealed) GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_CORRUPTED);
    if (picture.shape.is_woven()) GST_BUFFER_FLAG_SET(buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
    if (picture.shape.field_order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST) {
      GST_BUFFER_FLAG_SET(buffer, GST_VIDEO_BUFFER_FLAG_TFF);
    }
  }

  /// Empties the slot.
  Owned<GstVideoCodecFrame> take_frame() {
    jpeg.reset();
    return std::move(frame);
  }

  PictureDecoder decoder;
  Owned<GstVideoCodecFrame> frame;
  std::optional<MappedBytes> jpeg;  ///< The frame's input, which `picture` points into.
  CodedPicture picture{};
  FrameLayout layout{};
  Status status = std::monostate{};
  std::optional<Error> concealed;
  Stats::Clock::duration time{};
};

}  // namespace gpujpeg::plugin
