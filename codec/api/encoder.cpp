#include "gpujpeg/encoder.hpp"

#include "codec/api/codec.hpp"

namespace gpujpeg {

using run::Encoding;

struct Encoder::State : gjc_encoder {
  using gjc_encoder::gjc_encoder;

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
  return guarded(detail::backend_of(device), "device",
                 [&]() -> Result<Encoder> { return Encoder(std::make_unique<State>(device)); });
}

Status Encoder::prepare(const Image& image, const EncodeSettings& settings) {
  return guarded(state_, "encoder", [&]() -> Status {
    GPUJPEG_TRY(state_->check_idle());
    return state_->prepare(image, settings, 1);
  });
}

Result<MemoryUse> Encoder::memory_needed(const Image& image, const EncodeSettings& settings) const {
  return guarded(state_, "encoder", [&] { return state_->memory_needed(image, settings); });
}

Status Encoder::submit(const Image& image, const EncodeSettings& settings, CudaStream stream) {
  return submit(image, Tuning::exact, settings, stream);
}

[[gnu::hot]] Status Encoder::submit(const Image& image, Tuning tuning,
                                    const EncodeSettings& settings, CudaStream stream) {
  return guarded(state_, "encoder", [&] {
    return state_->submit(stream, [&](Encoding& item) {
      item.image = image;
      item.tuning = tuning;
      item.settings = settings;
    });
  });
}

[[gnu::hot]] Result<Buffer> Encoder::collect() {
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

[[gnu::hot]] Result<Buffer> Encoder::encode(const Image& image, Tuning tuning,
                                            const EncodeSettings& settings, CudaStream stream) {
  return guarded([&]() -> Result<Buffer> {
    GPUJPEG_TRY(submit(image, tuning, settings, stream));
    return collect();
  });
}

}  // namespace gpujpeg
