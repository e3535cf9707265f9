// The link with a key, and with somebody on the path who has none.
#include <gmock/gmock.h>

#include "gst/transport/link/srtp_cipher.hpp"
#include "tests/gst/transport/link/simulation.hpp"
#include "tests/support/jpeg_bytes.hpp"

namespace gpujpeg::test {
namespace {

using link::Datagram;
using link::Refusal;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Key;

class Keys : public testing::Test, protected Simulation {
 protected:
  void SetUp() override {
#ifndef HAVE_SRTP
    EXPECT_THAT(link::Sender::create({.secret = secret_}).error().message,
                testing::HasSubstr("libsrtp2"));
    GTEST_SKIP() << "this build has no libsrtp2";
#endif
    start_sender(secret_);
    start_receiver(secret_);
  }

  Outcome play(Time time) {
    const Time start = now();
    run_for(time + 100ms);
    return outcome(start, start + time);
  }

  static auto recorder(std::vector<Datagram>& tape) {
    return
        [&tape](link::Bytes bytes) { return tape.emplace_back(bytes.begin(), bytes.end()), true; };
  }

  std::vector<Datagram> record_packets(Time time) {
    std::vector<Datagram> tape;
    on_packet = recorder(tape);
    run_for(time);
    on_packet = {};
    std::erase_if(tape, link::is_rtcp);
    return tape;
  }

  const Bytes secret_ = text_bytes("a secret of enough bytes");
  const Bytes other_ = text_bytes("a secret of enough bytez");
};

#ifdef HAVE_SRTP
TEST_F(Keys, OpenSslsCipherPassesLibsrtpsOwnTests) { EXPECT_TRUE(link::use_openssl_in_libsrtp()); }
#endif

TEST_F(Keys, EveryFrameArrivesFromTheFirstAndLossIsRepaired) {
  forward.loss = back.loss = 0.01;
  const Outcome got = play(1s);
  EXPECT_EQ(got.whole, 1);
  EXPECT_GE(got.mbit, 150);
  EXPECT_THAT(refusals, IsEmpty());
}

TEST_F(Keys, NothingOfThePictureShowsAndNoRunIsLikeAnother) {
  const auto first_body = [&] {
    start_sender(secret_);
    const Datagram packet = record_packets(20ms).at(0);
    const link::Bytes body = link::parse_rtp(packet).value().body;
    return Bytes(body.begin(), body.begin() + 1000);
  };
  const Bytes one = first_body();
  const Bytes other = first_body();
  int alike = 0;
  for (std::size_t at = 0; at < one.size(); ++at) alike += one[at] == other[at] ? 1 : 0;
  EXPECT_LT(alike, 20);
}

TEST_F(Keys, AReceiverJoinsAfterTheSequenceHasWrappedAndOutlastsAnOutage) {
  receiver.reset();
  run_for(5s);
  start_receiver(secret_);
  run_for(100ms);
  EXPECT_EQ(play(300ms).whole, 1);

  sender->fix_pace(240e6 / 8);  // So that it does not slow down, and the numbers wrap meanwhile.
  forward.loss = 1;
  run_for(3s);
  forward.loss = 0;
  run_for(100ms);
  EXPECT_EQ(play(300ms).whole, 1);
  start_sender(secret_);
  run_for(100ms);
  EXPECT_EQ(play(300ms).whole, 1);
}

TEST_F(Keys, EachMismatchHasItsOwnRefusal) {
  for (const auto& [senders, receivers, refusal] : {std::tuple{other_, secret_, Refusal::wrong_key},
                                                    {Bytes{}, secret_, Refusal::not_encrypted},
                                                    {secret_, Bytes{}, Refusal::encrypted}}) {
    start_sender(senders);
    start_receiver(receivers);
    refusals.clear();
    EXPECT_EQ(play(100ms).shown, 0);
    EXPECT_THAT(refusals, ElementsAre(Key(refusal)));
    EXPECT_EQ(receiver->stats(now()).packets_refused, receiver->stats(now()).packets);
    sender.reset();
    run_for(50ms);
  }
}

TEST_F(Keys, AnyChangedByteIsRefusedAndDoesNoHarm) {
  run_for(100ms);
  Random random(1);
  int forged = 0;
  const auto forge = [&](link::Bytes bytes, int last) {
    Datagram copy(bytes.begin(), bytes.end());
    copy[random.between(2, std::min<int>(last, copy.size() - 1))] ^= 1 << random.between(0, 7);
    return copy;
  };
  on_packet = [&](link::Bytes packet) {
    if (link::is_rtcp(packet) || !random.one_in(4)) return true;
    const std::uint64_t invalid = receiver->stats(now()).packets_invalid;
    const bool is_refused = give_receiver(forge(packet, random.among({80, 2000}))).has_value();
    EXPECT_TRUE(is_refused || receiver->stats(now()).packets_invalid == invalid + 1);
    return true;
  };
  on_feedback = [&](link::Bytes feedback) {
    EXPECT_TRUE(give_sender(forge(feedback, 2000)));
    return ++forged, true;
  };
  EXPECT_EQ(play(1s).whole, 1);
  EXPECT_EQ(sender->stats(now()).feedback_refused, forged);
}

TEST_F(Keys, ReplayedPacketsAndFeedbackAreRefused) {
  std::vector<Datagram> feedback;
  on_feedback = recorder(feedback);
  const std::vector<Datagram> packets = record_packets(300ms);
  on_feedback = {};
  run_for(50ms);
  for (const Datagram& packet : packets) ASSERT_EQ(give_receiver(packet), Refusal::replayed);
  for (const Datagram& packet : feedback) ASSERT_EQ(give_sender(packet), Refusal::replayed);

  start_receiver(secret_);
  run_for(100ms);
  for (const Datagram& packet : packets) ASSERT_EQ(give_receiver(packet), Refusal::replayed);
  for (const Datagram& packet : feedback) ASSERT_EQ(give_sender(packet), Refusal::replayed);
  start_sender(secret_);
  run_for(100ms);
  for (const Datagram& packet : packets) ASSERT_EQ(give_receiver(packet), Refusal::replayed);
  for (const Datagram& packet : feedback) ASSERT_EQ(give_sender(packet), Refusal::wrong_key);
  EXPECT_EQ(play(200ms).whole, 1);
}

TEST_F(Keys, ForgedAndReplayedReportsOfTheSenderAreCounted) {
  run_for(100ms);
  std::vector<Datagram> tape;
  on_packet = recorder(tape);
  run_for(1s);
  const auto report = std::ranges::find_if(tape, link::is_rtcp);
  ASSERT_NE(report, tape.end());
  EXPECT_EQ(give_receiver(*report), Refusal::replayed);
  report->back() ^= 0x40;  // Its index.
  EXPECT_EQ(give_receiver(*report), Refusal::wrong_key);
  EXPECT_EQ(receiver->stats(now()).packets_refused, 2U);
}

TEST_F(Keys, ARecordingIsNotPlayedEvenByANewReceiver) {
  const std::vector<Datagram> packets = record_packets(200ms);
  sender.reset();
  run_for(50ms);
  start_receiver(secret_);
  for (const Datagram& packet : packets) {
    give_receiver(packet);
    run_for(500us);
  }
  EXPECT_THAT(refusals, ElementsAre(Key(Refusal::unanswered)));
  EXPECT_EQ(receiver->stats(now()).frames, 0U);
  EXPECT_EQ(receiver->stats(now()).packets_refused, packets.size());
  start_sender(secret_);
  EXPECT_EQ(play(200ms).whole, 1);
}

TEST_F(Keys, ALongForgedReportDoesNotSpoilTheSession) {
  std::vector<Datagram> feedback;
  on_feedback = recorder(feedback);
  run_for(100ms);
  const Datagram model = feedback.back();
  for (std::size_t size = 2040; size < 2100; ++size) {
    Datagram forged(size);
    std::copy_n(model.begin(), 8, forged.begin());
    std::copy_n(model.end() - 8, 8, forged.end() - 8);
    forged[size - 11] = 1;  // An index that is new, and no bit that says it is encrypted.
    EXPECT_EQ(give_sender(forged), Refusal::wrong_key);
  }
  run_for(100ms);
  EXPECT_EQ(sender->stats(now()).feedback_refused, 60U);
}

TEST_F(Keys, AnEndThatIsStillThereIsHeardAgainAfterAnother) {
  for (const bool sends_feedback : {true, false}) {
    start_receiver(secret_, sends_feedback);
    run_for(100ms);
    std::optional<link::Sender> first = std::move(sender);
    const std::uint32_t its_timestamp = first_timestamp;
    start_sender(secret_);
    run_for(100ms);
    sender = std::move(first);
    first_timestamp = its_timestamp;
    run_for(100ms);
    EXPECT_EQ(play(200ms).whole, 1);
  }
  start_receiver(secret_);
  run_for(100ms);
  std::optional<link::Receiver> first = std::move(receiver);
  start_receiver(secret_);
  run_for(400ms);  // So long that the first does not ask for what the second has shown.
  receiver = std::move(first);
  run_for(100ms);
  forward.loss = 0.01;
  EXPECT_EQ(play(200ms).whole, 1);
}

TEST_F(Keys, HugePacketsWorkAtAPaceThatPads) {
  forward.mbit = 10'000;
  forward.queue_bytes = 1 << 20;
  mtu = 65'000;
  start_sender(secret_);
  sender->fix_pace(1e9);
  EXPECT_EQ(play(100ms).whole, 1);
  EXPECT_THAT(refusals, IsEmpty());
}

TEST_F(Keys, AReceiverThatSendsNothingNeedsNoAnswer) {
  start_receiver(secret_, false);
  EXPECT_EQ(play(300ms).whole, 1);
}

}  // namespace
}  // namespace gpujpeg::test
