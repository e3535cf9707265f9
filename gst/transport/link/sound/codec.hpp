// The two ways in which sound is coded: Opus (RFC 7587), and 24-bit PCM (RFC 3190).
#pragma once

#include <memory>

#include "gpujpeg/result.hpp"
#include "gst/transport/link/sound/packet.hpp"

namespace gpujpeg::link {

class SoundEncoder {
 public:
  virtual ~SoundEncoder() = default;

  /// Of each channel.
  virtual int samples_per_packet() const = 0;

  /// By how many samples the decoder's output lags the input.
  virtual int lag() const { return 0; }

  virtual Datagram encode(std::span<const std::int32_t> samples) = 0;
};

class SoundDecoder {
 public:
  virtual ~SoundDecoder() = default;

  /// Appends the payload's samples, or returns false if it is malformed.
  virtual bool decode(Bytes payload, Samples& to) = 0;

  /// Writes over silence that stands for lost packets, so that the gap is less easily heard.
  virtual void conceal(std::span<std::int32_t> gap) = 0;
};

std::unique_ptr<SoundEncoder> make_pcm_encoder(int channels);
std::unique_ptr<SoundDecoder> make_pcm_decoder(int channels);

/// The bitrate is that of all channels together, or 0 for the usual one.
Result<std::unique_ptr<SoundEncoder>> make_opus_encoder(int channels, int bits_per_second);
Result<std::unique_ptr<SoundDecoder>> make_opus_decoder(int channels);

}  // namespace gpujpeg::link
