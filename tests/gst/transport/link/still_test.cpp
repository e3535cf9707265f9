// Frames that leave out what has not changed. The simulation fails any interval that is not the
// sender's own and is not named as lost.
#include "tests/gst/transport/link/simulation.hpp"
#include "tests/gst/transport/receiving.hpp"

namespace gpujpeg::test {
namespace {

using SkipStill = link::Sender::SkipStill;

// Two pages of 1080p. A screen is made of the intervals of either.
struct Pages {
  std::array<Bytes, 2> jpegs;
  std::array<std::vector<Bytes>, 2> intervals;

  explicit Pages(int quality) {
    for (const int page : {0, 1}) {
      jpegs[page] = reference_encode(painted(PixelFormat::i420, 1920, 1080, Pattern::scene, page),
                                     {.quality = quality, .restart_interval = 16});
      intervals[page] = intervals_of(jpegs[page]);
    }
  }
};

const Pages& pages(bool is_coarse) {
  static const std::array both{Pages(70), Pages(50)};
  return both[is_coarse ? 1 : 0];
}

class Still : public testing::Test, protected Simulation {
 protected:
  Still() {
    skip_still = SkipStill::yes;
    camera = [this] { return next_screen(); };
    on_packet = [this](link::Bytes packet) {
      sent_bytes += packet.size();
      return true;
    };
    start_sender();
    start_receiver();
  }

  Bytes next_screen() {
    const Pages& all = pages(is_coarse);
    for (int change = 0; change < changes; ++change) {
      const int at = changes == count ? change : random.between(0, count - 1);
      page_of[at] = 1 - page_of[at];
    }
    Bytes jpeg(all.jpegs[0].begin(), all.jpegs[0].begin() + scan_offset(all.jpegs[0]));
    for (int at = 0; at < count; ++at) append(jpeg, all.intervals[page_of[at]][at]);
    return jpeg;
  }

  Outcome play(Time time) {
    const Time start = now();
    run_for(time + 200ms);
    return outcome(start, start + time);
  }

  /// Of what whole frames would take.
  double share_sent_in(Time time) {
    sent_bytes = 0;
    run_for(time);
    return static_cast<double>(sent_bytes) /
           (60 * link::seconds_in(time) * static_cast<double>(pages(is_coarse).jpegs[0].size()));
  }

  static constexpr int count = 510;
  int changes = 2;  // Of the intervals, in each frame.
  bool is_coarse = false;
  std::size_t sent_bytes = 0;
  std::array<int, count> page_of{};
  Random random{1};
};

TEST_F(Still, TypingCostsLittleAndEveryFrameIsWhole) {
  EXPECT_EQ(play(1s).whole, 1);
  EXPECT_LE(share_sent_in(1s), 0.05);
}

TEST_F(Still, AWholeNewScreenAfterALongRestArrivesWhole) {
  forward.delay = back.delay = 30ms;
  for (const double mbit : {250, 500, 1000}) {
    forward.mbit = mbit;
    changes = count;
    run_for(1s);
    changes = 0;
    run_for(2s);
    EXPECT_LE(8e-6 * sender->stats(now()).pace, 1.1 * mbit);
    changes = count;
    EXPECT_EQ(play(200ms).whole, 1);
  }
}

TEST_F(Still, AFlatFrameDoesNotLowerTheBudgetForGood) {
  sender->fix_pace(25e6);
  run_for(200ms);
  const auto before = static_cast<double>(sender->budget().value_or(0));
  const auto screen = std::exchange(camera, [] {
    return reference_encode(painted(PixelFormat::i420, 1920, 1080, Pattern::flat),
                            {.restart_interval = 2});
  });
  run_for(20ms);
  camera = screen;
  run_for(200ms);
  EXPECT_NEAR(sender->budget().value_or(1), before, 0.02 * before);
}

TEST_F(Still, LossIsRepaired) {
  forward.loss = back.loss = 0.03;
  changes = 40;
  const Outcome got = play(2s);
  EXPECT_EQ(got.shown, 1);
  EXPECT_GE(got.whole, 0.98);
}

TEST_F(Still, WithoutRepairsAllIsRightWithinASecondOfTheLastLoss) {
  start_receiver({}, false);
  run_for(200ms);
  for (const int each_frame : {1, 30, count}) {
    changes = each_frame;
    forward.loss = 0.1;
    forward.bursts = 0.002;
    EXPECT_GE(play(1s).shown, 0.85);
    forward.loss = forward.bursts = forward.left_in_burst = 0;
    changes = 1;
    run_for(800ms);
    EXPECT_EQ(play(200ms).whole, 1);
  }
  EXPECT_GT(receiver->stats(now()).frames_concealed, 0);
  EXPECT_GT(receiver->stats(now()).packets_lost, 0);
}

TEST_F(Still, ALostPacketDoesNotCostAFrameWhoseTablesAreNew) {
  start_receiver({}, false);
  run_for(200ms);
  is_coarse = true;
  on_packet = [](link::Bytes datagram) {
    return link::is_rtcp(datagram) || link::parse_rtp(datagram)->frame->index != 0;
  };
  EXPECT_EQ(play(100ms).shown, 1);
}

TEST_F(Still, ALateReceiverHasItAllWithinASecond) {
  for (const bool sends_feedback : {false, true}) {
    receiver.reset();
    run_for(5s);
    start_receiver({}, sends_feedback);
    run_for(sends_feedback ? 100ms : 800ms);
    EXPECT_EQ(play(200ms).whole, 1);
  }
}

TEST_F(Still, ItCanBeTurnedOnAndOffAtAnyFrame) {
  for (int turn = 0; turn < 20; ++turn) {
    skip_still = turn % 2 == 0 ? SkipStill::no : SkipStill::yes;
    run_for(random.between(10, 70) * 1ms);
  }
  run_for(200ms);
  EXPECT_EQ(outcome(0s, now() - 200ms).whole, 1);
  const link::Receiver::Stats heard = receiver->stats(now());
  EXPECT_EQ(heard.packets_lost + heard.packets_invalid + heard.frames_lost, 0);
}

TEST_F(Still, ItCanWaitForTheReceiverToSayThatItCan) {
  skip_still = SkipStill::if_receiver_can;
  std::optional<bool> is_skipping;
  on_packet = [&](link::Bytes datagram) {
    if (!link::is_rtcp(datagram)) is_skipping = link::parse_rtp(datagram)->skips_still;
    return true;
  };
  start_receiver({}, false);
  run_for(500ms);
  EXPECT_EQ(is_skipping, false);
  start_receiver();
  run_for(200ms);
  EXPECT_EQ(is_skipping, true);
  start_receiver({}, false);
  run_for(3s);
  EXPECT_EQ(is_skipping, false);
}

TEST_F(Still, AJpegWithoutRestartMarkersIsSentWhole) {
  const Bytes jpeg = reference_encode(painted(PixelFormat::i420, 1920, 1080, Pattern::flat), {});
  camera = [&] { return Bytes(jpeg); };
  EXPECT_EQ(play(200ms).whole, 1);
}

// The two ends, with nothing between them.
struct Parts {
  link::still::Cutter cutter;
  link::still::Joiner joiner;
  link::RtpPacket packet;
  Time now{};

  void pass(const Bytes& jpeg, std::size_t payload_bytes = 1300, std::uint8_t damage = 0) {
    const auto payloads = cutter.cut(jpeg, payload_bytes, now += 16ms);
    for (const rtp::Payload& payload : payloads) {
      EXPECT_LE(payload.data.size(), payload_bytes);
      Bytes bytes(payload.data.begin(), payload.data.end());
      if (damage != 0 && &payload == payloads.data())
        bytes.at(54) ^= damage;  // In the first table.
      packet.marker = &payload == &payloads.back();
      ++packet.sequence;
      joiner.push(packet, bytes, {}, {});
    }
  }

  Result<Bytes> pop() {
    const auto joined = joiner.pop().value_or(Error{ErrorKind::truncated, "no frame"});
    if (!joined) return joined.error();
    return bytes_of(joined->jpeg);
  }
};

TEST(StillParts, ARepeatMendsHeadersThatCameDamaged) {
  const Bytes& jpeg = pages(false).jpegs[0];
  Parts parts;
  parts.pass(jpeg, 1300, 0x40);
  EXPECT_TRUE(succeeded(parts.pop()));
  parts.pass(jpeg);
  EXPECT_TRUE(same_bytes(parts.pop(), jpeg));
}

TEST(StillParts, FramesThatComeAtOnceTakeBoundedMemory) {
  const Bytes& jpeg = pages(false).jpegs[0];
  const std::size_t room = link::still::Joiner::most_queued_bytes / jpeg.size() + 1;
  Parts parts;
  for (std::size_t frame = 0; frame <= room; ++frame) parts.pass(jpeg);
  for (std::size_t frame = 0; frame < room; ++frame) ASSERT_TRUE(succeeded(parts.pop()));
  EXPECT_TRUE(failed_with(parts.pop(), ErrorKind::over_limit, "at once"));
  parts.pass(jpeg);
  EXPECT_TRUE(same_bytes(parts.pop(), jpeg));
}

TEST(StillParts, AnyJpegComesBackByteForByteAtAnyPacketSize) {
  for (int seed = 0; seed < 40; ++seed) {
    Random random(seed);
    Parts parts;
    Picture picture = painted(PixelFormat::rgb, random.between(1, 150), 90, Pattern::noise, seed);
    EncodeSettings settings{.sampling = random.among({Sampling::yuv420, Sampling::yuv444}),
                            .comment = std::string(random.among({0, 3000}), 'c')};
    for (int frame = 0; frame < 8; ++frame) {
      picture.at(0, 0, random.between(0, 89)) ^= 128;
      if (frame == 0 || random.one_in(4)) settings.restart_interval = random.between(1, 40);
      Bytes jpeg = bytes_of(*Encoder::create(Device::cpu())->encode(picture.image(), settings));
      jpeg.resize(jpeg.size() + random.among({0, 0, 100}));
      parts.pass(jpeg, 160 + seed * seed);
      ASSERT_TRUE(same_bytes(parts.pop(), jpeg)) << seed;
    }
  }
}

}  // namespace
}  // namespace gpujpeg::test
