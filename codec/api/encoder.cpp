#include "gpujpeg/encoder.hpp"

#include "codec/api/codec.hpp"

namespace gpujpeg {
namespace {

using run::Encoding;

// The job that such a frame would be. The planes are not looked at.
Status outline(const Image& image, const EncodeSettings& settings, detail::EncodeJob& job) {
  GPUJPEG_TRY(check_description(image));
  Encoding item;
  item.image = image;
  item.settings = settings;
  return item.outline(job);
}

}  // namespace

struct Encoder::State : gjc_encoder {
  // Of the last JPEG collected.
  std::optional<RateControl> rate;
  double quality = 0;
};

Encoder::Encoder(std::unique_ptr<State> state) : state_(std::move(state)) {}
Encoder::Encoder(Encoder&&) noexcept = default;
Encoder& Encoder::operator=(Encoder&&) noexcept = default;
Encoder::~Encoder() = default;

gjc_encoder* Encoder::handle() const { return state_.get(); }

Result<Encoder> Encoder::create(const Device& device) {
  return guarded(detail::backend_of(device), "device", [&]() -> Result<Encoder> {
    auto state = std::make_unique<State>();
    state->engine = std::make_shared<run::Engine<Encoding>>(detail::backend_of(device));
    return Encoder(std::move(state));
  });
}

Status Encoder::prepare(const Image& image, const EncodeSettings& settings) {
  return guarded(state_, "encoder", [&]() -> Status {
    GPUJPEG_TRY(state_->check_idle());
    return state_->prepare(image, settings, 1);
  });
}

Result<MemoryUse> Encoder::memory_needed(const Image& image, const EncodeSettings& settings) const {
  return guarded(state_, "encoder", [&]() -> Result<MemoryUse> {
    detail::EncodeJob job{};
    GPUJPEG_TRY(outline(image, settings, job));
    return state_->engine->backend().memory_needed(job);
  });
}

Status Encoder::submit(const Image& image, const EncodeSettings& settings, CudaStream stream) {
  return submit(image, Tuning::exact, settings, stream);
}

Status Encoder::submit(const Image& image, Tuning tuning, const EncodeSettings& settings,
                       CudaStream stream) {
  return guarded(state_, "encoder", [&] {
    return state_->submit(stream, [&](Encoding& item) {
      item.image = image;
      item.tuning = tuning;
      item.settings = settings;
    });
  });
}

Result<Buffer> Encoder::collect() {
  return guarded(state_, "encoder", [&]() -> Result<Buffer> {
    Buffer jpeg;
    GPUJPEG_TRY(state_->collect([&](Encoding& item) {
      jpeg = std::move(item.jpeg);
      state_->rate = item.rate;
      state_->quality = item.quality;
    }));
    return jpeg;
  });
}

double Encoder::quality() const { return state_ ? state_->quality : 0; }

bool Encoder::would_repeat(double previous_quality) const {
  return state_ && run::would_repeat(state_->rate, previous_quality);
}

Result<Buffer> Encoder::encode(const Image& image, const EncodeSettings& settings,
                               CudaStream stream) {
  return encode(image, Tuning::exact, settings, stream);
}

Result<Buffer> Encoder::encode(const Image& image, Tuning tuning, const EncodeSettings& settings,
                               CudaStream stream) {
  return guarded([&]() -> Result<Buffer> {
    GPUJPEG_TRY(submit(image, tuning, settings, stream));
    return collect();
  });
}

}  // namespace gpujpeg

gpujpeg::Status gjc_encoder::prepare(const gpujpeg::Image& image,
                                     const gpujpeg::EncodeSettings& settings,
                                     std::size_t lanes) const {
  gpujpeg::detail::EncodeJob job{};
  GPUJPEG_TRY(gpujpeg::outline(image, settings, job));
  GPUJPEG_TRY(engine->backend().check_reachable(image));
  engine->prepare(job, lanes);
  return gpujpeg::success;
}
