#include "gpujpeg/decoder.hpp"

#include "codec/backend.hpp"
#include "codec/color.hpp"
#include "codec/formats.hpp"
#include "codec/in_flight.hpp"

namespace gpujpeg {
namespace {

// Bit offsets into a scan take 32 bits, with room to spare for reading ahead.
constexpr std::size_t max_jpeg_bytes = std::size_t{500} << 20;

// The planar format with the fewest samples that still holds all of the JPEG's.
PixelFormat nearest_format(const syntax::Frame& frame) {
  if (frame.component_count == 1) return PixelFormat::gray8;
  const cuda::Subsampling cb = frame.subsampling(frame.components()[1]);
  const cuda::Subsampling cr = frame.subsampling(frame.components()[2]);
  if (cb.x % 2 != 0 || cr.x % 2 != 0) return PixelFormat::y444;
  return cb.y % 2 != 0 || cr.y % 2 != 0 ? PixelFormat::y42b : PixelFormat::i420;
}

syntax::ParsedJpeg parse_within_limits(syntax::Bytes jpeg) {
  if (jpeg.size() > max_jpeg_bytes) {
    fail(ErrorKind::over_limit, "the JPEG has ", jpeg.size(), " bytes; the limit is ",
         max_jpeg_bytes);
  }
  syntax::ParsedJpeg parsed = syntax::parse(jpeg);
  // A block takes at least two bits. Knowing that early keeps a few bytes that claim a vast
  // picture from costing its memory and time.
  const syntax::Frame& frame = parsed.frame;
  if (parsed.scan.size() * 4 < frame.mcus().area() * frame.blocks_per_mcu()) {
    fail(ErrorKind::truncated, "the JPEG is cut short: ", parsed.scan.size(), " bytes cannot hold ",
         frame.width, "x", frame.height, " pixels");
  }
  return parsed;
}

detail::DecodeJob plan_job(syntax::Bytes jpeg, const Image& image) {
  check_image(image);
  detail::DecodeJob job{jpeg, parse_within_limits(jpeg),
                        color_transform(jfif_color, color_model_of(image)), image};
  const syntax::Frame& frame = job.parsed.frame;
  if (image.width != frame.width || image.height != frame.height) {
    fail(ErrorKind::invalid_argument, "the JPEG is ", frame.width, "x", frame.height,
         ", but the picture for it is ", image.width, "x", image.height);
  }
  return job;
}

}  // namespace

Result<JpegInfo> probe(std::span<const std::uint8_t> jpeg) {
  return guarded([&] {
    const syntax::Frame frame = parse_within_limits(jpeg).frame;
    return JpegInfo{frame.width, frame.height, nearest_format(frame), jfif_color.space,
                    frame.restart_interval};
  });
}

struct Decoder::State : InFlight<detail::DecodeJob, detail::DecoderBackend> {
  using InFlight::InFlight;
};

Decoder::Decoder(std::unique_ptr<State> state) : state_(std::move(state)) {}
Decoder::Decoder(Decoder&&) noexcept = default;
Decoder& Decoder::operator=(Decoder&&) noexcept = default;
Decoder::~Decoder() = default;

Result<Decoder> Decoder::create(const Device& device) {
  return guarded([&] { return Decoder(std::make_unique<State>(device.backend_->make_decoder())); });
}

Status Decoder::submit(std::span<const std::uint8_t> jpeg, const Image& image, CudaStream stream) {
  return guarded([&] { state_->submit(plan_job(jpeg, image), stream); });
}

Status Decoder::collect() {
  return guarded([&] { state_->collect(); });
}

Status Decoder::decode(std::span<const std::uint8_t> jpeg, const Image& image, CudaStream stream) {
  if (Status submitted = submit(jpeg, image, stream); !submitted) return submitted;
  return collect();
}

}  // namespace gpujpeg
