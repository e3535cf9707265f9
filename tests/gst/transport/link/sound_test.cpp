// Sound on the simulated link, by itself and beside pictures.
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "gst/transport/link/sound/cutter.hpp"
#include "gst/transport/link/sound/player.hpp"
#include "tests/gst/transport/link/simulation.hpp"
#include "tests/support/reference.hpp"

namespace gpujpeg::test {
namespace {

using link::Samples;
using link::samples_per_ms;
using link::SoundCodec;
using link::SoundFormat;

/// A sender and a receiver, which the caller steps through time. Each has a clock of its own.
struct Wire {
  explicit Wire(bool carries_sound, link::Bytes secret = {})
      : sender(*link::Sender::create(
            {.secret = secret, .ssrc = 5, .first_sequence = 65000, .first_timestamp = ~99'999U})),
        receiver(*link::Receiver::create({.secret = secret, .takes_sound = carries_sound})),
        clock(carries_sound ? link::samples_per_second : link::ticks_per_second) {}

  void step(Time sender_now, Time now) {
    const auto send = [&](Path& path, auto& queue, link::Bytes bytes) {
      if (const auto arrival = path.carry(bytes.size(), now, random))
        queue.emplace(*arrival, link::Datagram(bytes.begin(), bytes.end()));
    };
    while (!answers.empty() && answers.begin()->first <= now)
      sender.hear(answers.extract(answers.begin()).mapped(), true, sender_now);
    for (const link::Bytes packet : sender.next_batch(sender_now)) send(forward, packets, packet);
    while (!packets.empty() && packets.begin()->first <= now)
      refusal = receiver.take(packets.extract(packets.begin()).mapped(), peer, now, now);
    receiver.expire(now);
    while (const auto answer = receiver.next_feedback(now)) send(back, answers, answer->datagram);
  }

  Time time_at(std::uint32_t timestamp, Time now) {
    clock.read(receiver.clock_reading(), now);
    return clock.time_at(timestamp);
  }

  link::Sender sender;
  link::Receiver receiver;
  link::SenderClock clock;
  Path forward;
  Path back;
  std::optional<link::Refusal> refusal;
  Random random{1};
  link::Receiver::Peer peer = std::make_shared<int>();
  std::multimap<Time, link::Datagram> packets;
  std::multimap<Time, link::Datagram> answers;
};

/// From a microphone to a loudspeaker.
struct SoundWire : Wire {
  explicit SoundWire(const SoundFormat& format, link::Bytes secret = {}) : Wire(true, secret) {
    EXPECT_TRUE(cutter.set_format(format, 0));
  }

  void step(Time sender_now, Time now) {
    while (const auto cut = cutter.pop())
      sender.add_sound(cut->packet, sender_now - cut->time, sender_now);
    Wire::step(sender_now, now);
    while (const auto packet = receiver.pop_sound()) {
      const auto sound = player.play(*packet, time_at(packet->timestamp, now));
      ASSERT_TRUE(sound);
      if (heard.empty()) start = sound->start;
      ASSERT_EQ(sound->start, start + std::ssize(heard) / packet->format.channels);
      heard.insert(heard.end(), sound->samples.begin(), sound->samples.end());
    }
  }

  /// In real time, in buffers of 10 ms.
  void play(const Samples& samples, int channels) {
    const std::size_t each = std::size_t{10} * samples_per_ms * channels;
    std::span rest(samples);
    for (Time now = 1s, end = 2s + link::time_of_samples(std::ssize(samples) / channels); now < end;
         now += 500us) {
      if (now % 10ms == 0ns && !rest.empty()) {
        cutter.push(rest.first(each), now - 10ms);
        rest = rest.subspan(each);
        if (rest.empty()) cutter.finish();
      }
      step(now, now);
    }
  }

  link::SoundCutter cutter;
  link::SoundPlayer player;
  Samples heard;
  std::int64_t start = 0;
};

/// A second, with another pitch in each channel.
Samples chord(int channels) {
  Samples samples;
  for (int at = 0; at < link::samples_per_second; ++at) {
    for (int channel = 0; channel < channels; ++channel) {
      const double turns = at * (300.0 + 170 * channel) / link::samples_per_second;
      samples.push_back(static_cast<int>(0x400000 * std::sin(2 * std::numbers::pi * turns)) * 256);
    }
  }
  return samples;
}

double signal_to_noise_db(const Samples& sent, std::span<const std::int32_t> heard) {
  double signal = 0;
  double noise = 0;
  for (std::size_t at = 0; at < sent.size(); ++at) {
    signal += std::pow(sent[at], 2);
    noise += std::pow(static_cast<double>(sent[at]) - heard[at], 2);
  }
  return 10 * std::log10(signal / noise);
}

TEST(Sound, PcmOfAnyNumberOfChannelsCrossesALossyNetworkUnchanged) {
  const Bytes secret(32, 7);
  for (int channels = 1; channels <= link::most_channels; ++channels) {
#ifdef HAVE_SRTP
    SoundWire wire({SoundCodec::pcm, channels}, link::Bytes(secret).first(channels % 2 * 32UL));
#else
    SoundWire wire({SoundCodec::pcm, channels});
#endif
    wire.forward.loss = wire.back.loss = 0.03;
    const Samples sent = chord(channels);
    wire.play(sent, channels);
    // Nothing follows the last packet to show that it was lost.
    ASSERT_GE(wire.heard.size(), sent.size() * 99 / 100);
    wire.heard.resize(sent.size() * 99 / 100);
    EXPECT_TRUE(std::ranges::equal(wire.heard, std::span(sent).first(wire.heard.size())))
        << channels << " channels";
    EXPECT_GT(wire.receiver.stats({}).packets_recovered, 0);
    EXPECT_EQ(wire.receiver.stats({}).packets_lost, 0);
  }
}

TEST(Sound, OpusKeepsItsChannelsApartAndItsTime) {
  if (!link::make_opus_decoder(1)) GTEST_SKIP() << "this build has no Opus";
  for (const int channels : {1, 2, 3, 8}) {
    SoundWire wire({SoundCodec::opus, channels});
    const Samples sent = chord(channels);
    wire.play(sent, channels);
    constexpr int lag = 120;
    ASSERT_GE(wire.heard.size(), sent.size() + std::size_t{lag} * channels);
    EXPECT_GT(signal_to_noise_db(sent, std::span(wire.heard).subspan(std::size_t{lag} * channels)),
              20);
    EXPECT_NEAR(wire.start + lag, link::samples_in(990ms), samples_per_ms);
  }
}

TEST(Sound, WhatCannotBeRepairedIsFadedOverAndTheRestStaysInItsPlace) {
  SoundWire wire({SoundCodec::pcm, 1});
  wire.forward.loss = 0.05;
  wire.back.loss = 1;
  const Samples sent = chord(1);
  wire.play(sent, 1);
  ASSERT_GT(wire.receiver.stats({}).packets_lost, 3);
  ASSERT_EQ(wire.heard.size(), sent.size());
  std::size_t unchanged = 0;
  for (std::size_t at = 1; at < sent.size(); ++at) {
    unchanged += wire.heard[at] == sent[at] ? 1 : 0;
    ASSERT_LT(std::abs(wire.heard[at] - wire.heard[at - 1]), 1 << 26) << "a click at " << at;
  }
  EXPECT_GT(unchanged, sent.size() * 9 / 10);
}

TEST(Sound, APauseAtTheSenderIsSilenceOfTheSameLength) {
  SoundWire wire({SoundCodec::pcm, 1});
  const Samples loud(std::size_t{10} * samples_per_ms, 1 << 28);
  for (Time now = 1s; now < 2s; now += 1ms) {
    if (now == 1s || now == 1300ms) wire.cutter.push(loud, now);
    wire.step(now, now);
  }
  EXPECT_EQ(wire.heard.size(), 310 * samples_per_ms);
  EXPECT_EQ(wire.heard[std::size_t{150} * samples_per_ms], 0);
  EXPECT_EQ(wire.heard.back(), loud[0]);
}

TEST(Sound, AMalformedPayloadIsNamedAndTheNextPacketPlays) {
  link::SoundPlayer player;
  const SoundFormat stereo{SoundCodec::pcm, 2};
  EXPECT_EQ(player.play({stereo, 0, Bytes(7)}, 1s).error().kind, ErrorKind::corrupt);
  EXPECT_EQ(player.play({stereo, 0, Bytes(12)}, 1s)->samples.size(), 4);
}

TEST(Sound, EachEndRefusesTheOtherMedium) {
  Wire for_pictures(false);
  for_pictures.sender.add_sound({{SoundCodec::pcm, 1}, 0, Bytes(3)}, 0ns, 1s);
  Wire for_sound(true);
  const Bytes jpeg = reference_encode(painted(PixelFormat::rgb, 16, 16, Pattern::scene), {});
  ASSERT_TRUE(for_sound.sender.add_frame({jpeg, 0s, {}}, 1s));
  for (Time now = 1s; now < 1100ms; now += 1ms) {
    for_pictures.step(now, now);
    for_sound.step(now, now);
  }
  EXPECT_EQ(for_pictures.refusal, link::Refusal::sound);
  EXPECT_EQ(for_sound.refusal, link::Refusal::picture);
}

class LipSync : public testing::TestWithParam<int> {};

// Each second has a flash and a beep. Left alone, the two would be 25 ms apart by the end. The
// pictures are older than the sound when they leave, and both meet jitter and loss.
TEST_P(LipSync, HoldsWhileTheClocksDrift) {
  constexpr Time length = 250s;
  const Bytes jpeg = reference_encode(painted(PixelFormat::rgb, 16, 16, Pattern::scene), {});
  Wire pictures(false);
  SoundWire sound({SoundCodec::pcm, 1});
  for (Path* path : {&pictures.forward, &pictures.back, &sound.forward, &sound.back})
    *path = {.delay = 3ms, .jitter = 4ms, .loss = 0.01};

  std::vector<Time> flashes;
  Time next_picture = 0s;
  Time next_sound = 0s;
  for (Time now = 1s; now < 1s + length; now += 2ms) {
    const Time sender_now = (now - 1s) + (now - 1s) * GetParam() / 1'000'000;
    if (sender_now >= next_picture + 45ms) {
      ASSERT_TRUE(pictures.sender.add_frame(
          {jpeg, next_picture, {{.rate = {10, 1}}}, sender_now - next_picture}, sender_now));
      next_picture += 100ms;
    }
    if (sender_now >= next_sound + 10ms) {
      sound.cutter.push(
          Samples(std::size_t{10} * samples_per_ms, next_sound % 1s == 0ns ? 1 << 28 : 0),
          next_sound);
      next_sound += 10ms;
    }
    pictures.step(sender_now, now);
    sound.step(sender_now, now);
    while (const auto frame = pictures.receiver.pop(now)) {
      const Time time = pictures.time_at((*frame)->timestamp, now);
      if (((*frame)->timestamp - ~99'999U) % link::ticks_per_second == 0) flashes.push_back(time);
    }
  }

  ASSERT_GE(flashes.size(), 245);
  for (const Time flash : std::span(flashes).subspan(1)) {
    const auto from = sound.heard.begin() + link::samples_in(flash - 100ms) - sound.start;
    const auto beep = std::find_if(from, sound.heard.end(), [](int sample) { return sample != 0; });
    ASSERT_LT(std::chrono::abs(link::time_of_samples(beep - from) - 100ms), 8ms)
        << "at " << link::seconds_in(flash) << " s";
  }
}

INSTANTIATE_TEST_SUITE_P(PartsPerMillion, LipSync, testing::Values(-100, 100));

TEST(SenderClock, FollowsJumpsEitherWayAndNewSendersButNotALatePacket) {
  link::SenderClock clock(1000);
  const auto read = [&](std::uint32_t ssrc, std::uint32_t timestamp, Time time) {
    clock.read({ssrc, timestamp, time}, time);
    return clock.time_at(timestamp);
  };
  EXPECT_EQ(read(1, UINT32_MAX - 49, 5s), 5s);
  EXPECT_EQ(read(1, 50, 5300ms), 5100ms);
  EXPECT_EQ(read(1, 9'000'000, 5400ms), 5400ms);
  EXPECT_EQ(read(1, 100, 5500ms), 5500ms);
  EXPECT_EQ(read(2, 110, 5600ms), 5600ms);
}

}  // namespace
}  // namespace gpujpeg::test
