#include "gpujpeg/encoder.hpp"

#include <algorithm>

#include "codec/backend.hpp"
#include "codec/formats.hpp"
#include "codec/in_flight.hpp"
#include "codec/rate_control.hpp"

namespace gpujpeg {
namespace {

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
    detail::EncodeJob job = detail::plan_encoding(image, settings);
    control_rate(job, settings);
    state_->idle_worker().prepare(job);
  });
}

Result<MemoryUse> Encoder::memory_needed(const Image& image, const EncodeSettings& settings) const {
  return guarded([&] {
    check_description(image);
    detail::EncodeJob job = detail::plan_encoding(image, settings);
    control_rate(job, settings);
    return state_->worker().memory_needed(job);
  });
}

Status Encoder::submit(const Image& image, const EncodeSettings& settings, CudaStream stream) {
  return guarded([&] {
    check_image(image);
    detail::EncodeJob job = detail::plan_encoding(image, settings);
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
