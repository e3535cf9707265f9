#include <opus_multistream.h>

#include <array>
#include <cmath>

#include "codec/failure.hpp"
#include "gst/transport/link/sound/codec.hpp"

namespace gpujpeg::link {
namespace {

constexpr int packet_samples = samples_per_second / 200;
constexpr int usual_bits_per_channel = 96'000;
constexpr float full_scale = 0x1p31F;

// Mono and stereo are one stream, as any receiver expects. More channels are a stream each, since
// they may be separate languages and must not leak into each other.
struct Streams {
  explicit Streams(int channels) : count(channels == 2 ? 1 : channels), coupled(channels - count) {}

  static constexpr std::array<unsigned char, most_channels> in_order{0, 1, 2, 3, 4, 5, 6, 7};
  int count;
  int coupled;
};

Error failure(int status) {
  return error_of(ErrorKind::unsupported, "libopus could not start: ", opus_strerror(status));
}

class Encoder final : public SoundEncoder {
 public:
  explicit Encoder(OpusMSEncoder* opus) : opus_(opus, opus_multistream_encoder_destroy) {}

  int samples_per_packet() const override { return packet_samples; }

  int lag() const override {
    opus_int32 samples = 0;
    opus_multistream_encoder_ctl(opus_.get(), OPUS_GET_LOOKAHEAD(&samples));
    return samples;
  }

  Datagram encode(std::span<const std::int32_t> samples) override {
    std::array<float, std::size_t{packet_samples} * most_channels> levels;
    std::ranges::transform(samples, levels.begin(), [](std::int32_t sample) {
      return static_cast<float>(sample) / full_scale;
    });
    Datagram payload(most_sound_bytes);
    const int bytes = opus_multistream_encode_float(opus_.get(), levels.data(), packet_samples,
                                                    payload.data(), most_sound_bytes);
    payload.resize(std::max(bytes, 0));
    return payload;
  }

 private:
  std::unique_ptr<OpusMSEncoder, void (*)(OpusMSEncoder*)> opus_;
};

class Decoder final : public SoundDecoder {
 public:
  Decoder(OpusMSDecoder* opus, int channels)
      : opus_(opus, opus_multistream_decoder_destroy),
        channels_(channels),
        levels_(most_samples * channels_) {}

  bool decode(Bytes payload, Samples& to) override {
    const auto levels = payload.empty() ? std::span<float>() : run(payload, most_samples);
    std::ranges::transform(levels, std::back_inserter(to), sample_of);
    return !levels.empty();
  }

  void conceal(std::span<std::int32_t> gap) override {
    constexpr std::size_t step = samples_per_second / 400;  // The least that Opus makes up.
    const std::size_t samples = std::min(gap.size() / channels_ / step * step, most_samples);
    if (samples != 0) std::ranges::transform(run({}, samples), gap.begin(), sample_of);
  }

 private:
  static constexpr std::size_t most_samples = 5760;  // In any Opus packet.

  static std::int32_t sample_of(float level) {
    return static_cast<std::int32_t>(std::fmin(std::fmax(level, -1.0F), 1 - 0x1p-23F) * full_scale);
  }

  std::span<float> run(Bytes payload, std::size_t samples) {
    const int made =
        opus_multistream_decode_float(opus_.get(), payload.data(), static_cast<int>(payload.size()),
                                      levels_.data(), static_cast<int>(samples), 0);
    return std::span(levels_).first(std::max(made, 0) * channels_);
  }

  std::unique_ptr<OpusMSDecoder, void (*)(OpusMSDecoder*)> opus_;
  std::size_t channels_;
  std::vector<float> levels_;
};

}  // namespace

Result<std::unique_ptr<SoundEncoder>> make_opus_encoder(int channels, int bits_per_second) {
  const Streams streams(channels);
  int status = OPUS_OK;
  OpusMSEncoder* const opus = opus_multistream_encoder_create(
      samples_per_second, channels, streams.count, streams.coupled, Streams::in_order.data(),
      OPUS_APPLICATION_RESTRICTED_LOWDELAY, &status);
  if (opus == nullptr) return failure(status);
  const int bitrate = bits_per_second != 0 ? bits_per_second : usual_bits_per_channel * channels;
  opus_multistream_encoder_ctl(opus, OPUS_SET_BITRATE(bitrate));
  return std::unique_ptr<SoundEncoder>(std::make_unique<Encoder>(opus));
}

Result<std::unique_ptr<SoundDecoder>> make_opus_decoder(int channels) {
  const Streams streams(channels);
  int status = OPUS_OK;
  OpusMSDecoder* const opus =
      opus_multistream_decoder_create(samples_per_second, channels, streams.count, streams.coupled,
                                      Streams::in_order.data(), &status);
  if (opus == nullptr) return failure(status);
  return std::unique_ptr<SoundDecoder>(std::make_unique<Decoder>(opus, channels));
}

}  // namespace gpujpeg::link
