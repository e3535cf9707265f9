#include "tools/console/worker.hpp"

#include "tools/console/failure.hpp"
#include "tools/console/pixels.hpp"
#include "tools/console/report.hpp"

namespace gpujpeg::console {
namespace {

StoredColors stored_as_is(Colors colors, Sampling sampling) {
  if (colors == Colors::bt601) return StoredColors::bt601_video;
  if (colors == Colors::bt709) return StoredColors::bt709_video;
  return colors == Colors::rgb && sampling != Sampling::gray ? StoredColors::rgb
                                                             : StoredColors::jfif;
}

}  // namespace

template <typename Step>
void Worker::iterate(const Step& step) {
  Clock::time_point start;
  for (int count = 0; count < options_.iterations; ++count) {
    if (count < 2) start = Clock::now();
    step();
  }
  seconds_ = seconds_since(start) / std::max(options_.iterations - 1, 1);
}

Encodable Worker::before_encoding(const Layout& layout, bool interleaved) {
  if (options_.flip_input) flip(layout, source_.data());
  const Layout taken = codec_layout(layout, options_.alpha);
  if (taken != layout) repack(layout, source_.data(), taken, spare_.resize(taken.bytes()).data());

  const Sampling own = sampling_of(taken.packing);
  const Sampling sampling = own == Sampling::gray ? own : options_.sampling.value_or(own);
  const EncodeSettings settings{
      .quality = options_.quality,
      .sampling = sampling,
      .restart_interval = options_.restart_interval,
      .interleaved = interleaved,
      .optimize_huffman = options_.optimize_huffman,
      .max_bytes = options_.max_bytes,
      .stored_colors = options_.native ? stored_as_is(layout.colors, sampling) : StoredColors::jfif,
      .alpha = options_.alpha && has_alpha(taken.packing),
      .header = options_.header,
      .orientation = options_.orientation,
  };
  return {taken, {(taken == layout ? source_ : spare_).data(), taken.bytes()}, settings};
}

Bytes Worker::encode(const Layout& layout, bool interleaved) {
  if (!encoder_) encoder_ = value_of(Encoder::create(device_));
  const Encodable picture = before_encoding(layout, interleaved);
  const Image image = image_of(picture.layout, picture.samples.data());
  iterate([&] {
    jpeg_ = {};  // So that the encoder can use it again.
    jpeg_ = value_of(encoder_->encode(image, options_.tuning, picture.settings));
  });
  return jpeg_.bytes();
}

void Worker::decode_into(Bytes jpeg, const Layout& layout, Room& room) {
  if (!decoder_) decoder_ = value_of(Decoder::create(device_));
  value_of(
      decoder_->decode(jpeg, options_.view, image_of(layout, room.resize(layout.bytes()).data())));
}

Bytes Worker::decode(const JpegInfo& info, const Layout& layout) {
  const Layout given = codec_layout(layout, false);
  Room& room = given == layout ? result_ : spare_;
  iterate([&] { decode_into(source_.bytes(), given, room); });
  return after_decoding(source_.bytes(), info, layout, room.data());
}

Bytes Worker::after_decoding(Bytes jpeg, const JpegInfo& info, const Layout& layout,
                             std::uint8_t* decoded) {
  const Layout given = codec_layout(layout, false);
  std::uint8_t* const samples = given == layout ? decoded : result_.resize(layout.bytes()).data();
  if (given != layout) {
    repack(given, decoded, layout, samples);
    if (has_alpha(layout.packing) && format_info(info.format).has_alpha) {
      // The codec gives alpha only beside RGB.
      const Layout rgba = packed_layout(layout.size, 4);
      decode_into(jpeg, rgba, rgba_);
      copy_channel(rgba.channel(3), rgba_.data(), layout.channel(3), samples);
    }
  }
  if (options_.flip_output) flip(layout, samples);
  return {samples, layout.bytes()};
}

}  // namespace gpujpeg::console
