#include "gpujpeg/encoder.hpp"

#include <algorithm>
#include <bit>

#include "codec/backend.hpp"
#include "codec/color.hpp"
#include "codec/formats.hpp"
#include "codec/in_flight.hpp"
#include "codec/rate_control.hpp"

namespace gpujpeg {
namespace {

constexpr int max_restart_interval = 65535;

void check_settings(const EncodeSettings& settings) {
  if (settings.quality < 0 || settings.quality > 100) {
    fail(ErrorKind::invalid_argument, "quality is ", settings.quality, ", not from 0 to 100");
  }
  if (settings.restart_interval < automatic_restart_interval ||
      settings.restart_interval > max_restart_interval) {
    fail(ErrorKind::invalid_argument, "the restart interval is ", settings.restart_interval,
         ", not from -1 to ", max_restart_interval);
  }
  if (!(settings.previous_quality >= 0 && settings.previous_quality <= 100)) {
    fail(ErrorKind::invalid_argument, "the previous quality is ", settings.previous_quality,
         ", not from 0 to 100");
  }
}

syntax::Size luma_blocks_per_mcu(Sampling sampling) {
  switch (sampling) {
    case Sampling::yuv420:
      return {2, 2};
    case Sampling::yuv422:
      return {2, 1};
    case Sampling::yuv440:
      return {1, 2};
    case Sampling::yuv411:
      return {4, 1};
    case Sampling::yuv444:
    case Sampling::gray:
      return {1, 1};
  }
  fail(ErrorKind::invalid_argument, "there is no sampling ", static_cast<int>(sampling));
}

// A restart costs about 4.5 bytes: the marker, padding, and DC values coded from zero. That is
// under 2 % of an interval that holds this many luma blocks of even a smooth photograph.
int luma_blocks_per_interval(int quality) {
  if (quality >= 95) return 32;
  if (quality >= 80) return 64;
  return quality >= 30 ? 128 : 256;
}

int choose_restart_interval(const syntax::Scan& first_scan, const EncodeSettings& settings) {
  constexpr std::size_t rtp_interval_limit = 16383;  // RFC 2435 counts them in 14 bits.
  constexpr std::size_t cheap_interval_bytes = 225;
  const std::size_t mcus = first_scan.mcus.area();
  const std::size_t cheap =
      luma_blocks_per_interval(settings.quality) / first_scan.members[0].mcu_blocks.area();
  const std::size_t budget = std::max(settings.max_bytes, mcus * first_scan.flat_mcu_bits() / 8);
  const std::size_t affordable = settings.max_bytes == 0 ? 0 : cheap_interval_bytes * mcus / budget;
  const std::size_t countable = cuda::divide_rounding_up(mcus, rtp_interval_limit);
  return static_cast<int>(std::bit_ceil(std::max({cheap, affordable, countable})));
}

detail::EncodeJob plan_job(const Image& image, const EncodeSettings& settings) {
  check_settings(settings);
  detail::EncodeJob job{image,
                        color_transform(color_model_of(image), jfif_color),
                        {{image.width, image.height}},
                        {},
                        settings.optimize_huffman};
  for (int index = 0; index < (settings.sampling == Sampling::gray ? 1 : 3); ++index) {
    const auto use = syntax::table_for(index);
    job.frame.components.add(
        {index + 1, index == 0 ? luma_blocks_per_mcu(settings.sampling) : syntax::Size{1, 1},
         syntax::standard_quant_table(use, settings.quality)});
    syntax::Scan& scan = index == 0 || !settings.interleaved ? job.scans.add() : job.scans[0];
    scan.members.add({index, syntax::standard_dc_table(use), syntax::standard_ac_table(use)});
  }
  for (syntax::Scan& scan : job.scans) {
    scan.lay_out(job.frame);
    scan.restart_interval = settings.restart_interval == automatic_restart_interval
                                ? choose_restart_interval(job.scans[0], settings)
                                : settings.restart_interval;
  }
  return job;
}

// Also gives the job its first goal.
std::optional<RateControl> control_rate(detail::EncodeJob& job, const EncodeSettings& settings) {
  if (settings.max_bytes == 0) return std::nullopt;
  const RateControl rate(job, settings.max_bytes, cuda::Rung::of(std::max(settings.quality, 1)),
                         cuda::Rung::of(settings.previous_quality));
  job.goal = rate.goal();
  return rate;
}

}  // namespace

struct Encoder::State : InFlight<detail::EncodeJob, detail::EncoderBackend> {
  using InFlight::InFlight;

  // Of the frame in flight.
  std::optional<RateControl> rate;
  int asked_quality = 0;

  double last_quality = 0;
};

Encoder::Encoder(std::unique_ptr<State> state) : state_(std::move(state)) {}
Encoder::Encoder(Encoder&&) noexcept = default;
Encoder& Encoder::operator=(Encoder&&) noexcept = default;
Encoder::~Encoder() = default;

Result<Encoder> Encoder::create(const Device& device) {
  return guarded([&] { return Encoder(std::make_unique<State>(device.backend_->make_encoder())); });
}

Status Encoder::prepare(const Image& image, const EncodeSettings& settings) {
  return guarded([&] {
    check_description(image);
    detail::EncodeJob job = plan_job(image, settings);
    control_rate(job, settings);
    state_->idle_worker().prepare(job);
  });
}

Status Encoder::submit(const Image& image, const EncodeSettings& settings, CudaStream stream) {
  return guarded([&] {
    check_image(image);
    detail::EncodeJob job = plan_job(image, settings);
    const std::optional<RateControl> rate = control_rate(job, settings);
    state_->submit(job, stream);
    state_->rate = rate;
    state_->asked_quality = settings.quality;
  });
}

Result<Buffer> Encoder::collect() {
  return guarded([&] {
    detail::Encoded encoded = state_->collect();
    std::optional<RateControl>& rate = state_->rate;
    while (rate && !rate->accepts(encoded)) {
      encoded = {};  // So that the next try can have its memory.
      encoded = state_->redo([&](detail::EncodeJob& job) { job.goal = rate->goal(); });
    }
    state_->last_quality = rate ? encoded.choice.rung.quality() : state_->asked_quality;
    return encoded.jpeg;
  });
}

double Encoder::quality() const { return state_->last_quality; }

Result<Buffer> Encoder::encode(const Image& image, const EncodeSettings& settings,
                               CudaStream stream) {
  if (const Status submitted = submit(image, settings, stream); !submitted)
    return submitted.error();
  return collect();
}

}  // namespace gpujpeg
