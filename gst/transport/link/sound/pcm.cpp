#include "gst/transport/link/sound/codec.hpp"

namespace gpujpeg::link {
namespace {

constexpr int sample_bytes = 3;

class PcmEncoder final : public SoundEncoder {
 public:
  explicit PcmEncoder(int channels) : channels_(channels) {}

  // Whole milliseconds, which is what studio equipment expects.
  int samples_per_packet() const override {
    constexpr int most_ms = 5;
    const int fitting_ms = int{most_sound_bytes} / (channels_ * sample_bytes * samples_per_ms);
    return std::min(fitting_ms, most_ms) * samples_per_ms;
  }

  Datagram encode(std::span<const std::int32_t> samples) override {
    Datagram payload(samples.size() * sample_bytes);
    for (auto out = payload.begin(); const std::int32_t sample : samples)
      put_number(out, sample >> 8, sample_bytes);
    return payload;
  }

 private:
  int channels_;
};

// Sound fades out into a gap and in again after it, since a sudden step is heard as a click.
class PcmDecoder final : public SoundDecoder {
 public:
  explicit PcmDecoder(int channels) : last_(channels) {}

  bool decode(Bytes payload, Samples& to) override {
    if (payload.empty() || payload.size() % (last_.size() * sample_bytes) != 0) return false;
    for (; !payload.empty(); loudness_ = std::min(loudness_ + 1, fade_samples)) {
      for (std::int32_t& sample : last_) {
        sample = faded(static_cast<std::int32_t>(take_number(payload, sample_bytes) << 8));
        to.push_back(sample);
      }
    }
    return true;
  }

  void conceal(std::span<std::int32_t> gap) override {
    for (auto out = gap.begin(); out != gap.end() && loudness_ > 0;) {
      --loudness_;
      for (const std::int32_t sample : last_) *out++ = faded(sample);
    }
  }

 private:
  static constexpr int fade_samples = samples_per_ms;

  std::int32_t faded(std::int64_t sample) const {
    return static_cast<std::int32_t>(sample * loudness_ / fade_samples);
  }

  Samples last_;
  int loudness_ = fade_samples;
};

}  // namespace

std::unique_ptr<SoundEncoder> make_pcm_encoder(int channels) {
  return std::make_unique<PcmEncoder>(channels);
}

std::unique_ptr<SoundDecoder> make_pcm_decoder(int channels) {
  return std::make_unique<PcmDecoder>(channels);
}

}  // namespace gpujpeg::link
