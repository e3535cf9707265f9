// Both ends of the link, given any datagrams. The input is a run of them, each behind two bytes of
// length and one that says how long it took to come.
#include "gst/transport/link/receiver.hpp"
#include "gst/transport/link/sender.hpp"
#include "gst/transport/link/sound/cutter.hpp"
#include "gst/transport/link/sound/player.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/reference.hpp"

namespace gpujpeg::fuzz {
namespace {

using namespace std::chrono_literals;
using link::Time;

constexpr std::uint32_t stream_ssrc = 7;

const Bytes& small_jpeg() {
  static const Bytes jpeg = test::reference_encode(
      test::painted(PixelFormat::rgb, 48, 32, test::Pattern::noise), {.restart_interval = 1});
  return jpeg;
}

struct Ends {
  std::size_t mtu = link::Sender::least_mtu;
  link::Sender sender = required(
      link::Sender::create({.mtu = mtu, .ssrc = stream_ssrc, .first_sequence = 65530}), "sender");
  link::Receiver receiver = required(link::Receiver::create({}), "receiver");
  link::Receiver listener = required(link::Receiver::create({.takes_sound = true}), "receiver");
  link::SenderClock clock{link::samples_per_second};
  link::SoundPlayer player{};
  link::Receiver::Peer peer = std::make_shared<int>();
  Time now = 1s;
  Time frame_time{};
  link::Sender::SkipStill skip_still = link::Sender::SkipStill::if_receiver_can;

  void add_frame() {
    const rtp::Labels labels{.rate = {50, 1}, .pixel_aspect = {16, 11}};
    required(sender.add_frame({small_jpeg(), frame_time += 20ms, {labels}, {}, skip_still}, now),
             "a good frame is taken");
  }

  void give(View bytes) {
    Bytes copy(bytes.begin(), bytes.end());
    receiver.take(copy, peer, now, now);
    listener.take(copy, peer, now, now);
    sender.hear(copy, true, now);
  }

  void play_sound() {
    listener.expire(now);
    while (const auto packet = listener.pop_sound()) {
      clock.read(listener.clock_reading(), now);
      const auto sound = player.play(*packet, clock.time_at(packet->timestamp));
      require(!sound || sound->samples.size() % packet->format.channels == 0,
              "sound comes in whole samples of each channel");
      require(!sound ||
                  sound->samples.size() / packet->format.channels <= 5UL * link::samples_per_second,
              "a packet makes no more than a few seconds of sound");
    }
  }

  /// Returns how many frames came out whole. The two functions get what each end sends.
  template <typename OnPacket, typename OnFeedback>
  int serve(const OnPacket& on_packet, const OnFeedback& on_feedback) {
    std::vector<Bytes> packets;
    for (const View packet : sender.next_batch(now))
      packets.emplace_back(packet.begin(), packet.end());
    if (const auto report = sender.next_report(now, now)) packets.push_back(*report);
    for (const Bytes& packet : packets) on_packet(packet);
    play_sound();
    receiver.expire(now);
    int whole = 0;
    while (const auto frame = receiver.pop(now)) {
      if (!*frame) require_refusal(frame->error());
      whole += *frame && (*frame)->lost_intervals.empty() ? 1 : 0;
    }
    while (const auto feedback = receiver.next_feedback(now)) on_feedback(feedback->datagram);
    require(receiver.deadline() > now, "the receiver does not spin");
    return whole;
  }
};

std::vector<Bytes> seeds() {
  std::vector<Bytes> all;
  using enum link::SoundCodec;
  using Sound = std::optional<link::SoundFormat>;
  for (const auto& [one_in, sound] :
       {std::pair{3, Sound{}}, {8, {}}, {1000, {}}, {8, {{pcm, 1}}}, {8, {{opus, 3}}}}) {
    link::SoundCutter cutter;
    if (sound && !cutter.set_format(*sound, 0)) continue;
    Bytes& tape = all.emplace_back();
    Random random(one_in);
    Ends ends{sound ? link::Sender::Settings{}.mtu : link::Sender::least_mtu};
    if (one_in == 8) ends.skip_still = link::Sender::SkipStill::no;
    const auto record = [&, one_in = one_in](View datagram) {
      if (random.one_in(one_in)) return;
      auto out = std::back_inserter(tape);
      link::put_number(out, datagram.size() << 8 | random.between(0, 30), 3);
      std::ranges::copy(datagram, out);
      ends.give(datagram);
    };
    for (int step = 0; step < 60; ++step, ends.now += 1ms) {
      if (step % 20 == 0 && !sound) ends.add_frame();
      if (sound) cutter.push(link::Samples(48UL * sound->channels, step << 24), ends.now);
      while (const auto cut = cutter.pop()) ends.sender.add_sound(cut->packet, 0ns, ends.now);
      ends.serve(record, record);
    }
  }
  return all;
}

void check_parsers(View datagram) {
  if (const auto packet = link::parse_rtp(datagram)) {
    require(
        packet->payload().value_or(View{}).size() + packet->extension.data.size() < datagram.size(),
        "a packet's parts lie inside it");
  }
  const auto rtcp = link::parse_rtcp(datagram, stream_ssrc);
  if (!rtcp) return;
  const Bytes again = write_rtcp(*rtcp);
  require(again.size() <= 1200 && link::parse_rtcp(again, stream_ssrc) == rtcp,
          "a report means the same when it is written again");
}

void check(View bytes, Random& /*random*/) {
  Ends ends;
  std::size_t received = 0;
  std::size_t answered = 0;
  for (int count = 0; bytes.size() >= 3; ++count) {
    const std::size_t size = link::take_number(bytes, 2);
    const std::uint32_t pause = link::take_number(bytes, 1);
    const View datagram = bytes.first(std::min(size, bytes.size()));
    bytes = bytes.subspan(datagram.size());
    if (count % 12 == 0) ends.add_frame();
    ends.now += pause * pause * 2us;
    check_parsers(datagram);
    ends.give(datagram);
    received += datagram.size();
    ends.serve([](View) {}, [&](View feedback) { answered += feedback.size(); });
  }
  require(answered <= received, "the receiver sends no more than it gets");
  const link::Sender::Stats sent = ends.sender.stats(ends.now);
  require(sent.packets_resent <= 64 + sent.frames * 16 / 5, "repairs add at most a fifth");
  require(sent.frames == 0 || (sent.pace >= 1 && sent.pace <= 1e11), "the pace is a number");

  // Whatever came before, the next sender is played.
  ends.sender = required(link::Sender::create({.ssrc = 0x9E3779B1}), "sender");
  int whole = 0;
  for (int step = 0; step < 60; ++step, ends.now += 1ms) {
    if (step % 20 == 0) ends.add_frame();
    const auto pass_on = [&](View datagram) { ends.give(datagram); };
    whole += ends.serve(pass_on, pass_on);
  }
  require(whole >= 3, "a good stream follows");
}

}  // namespace

const Target link_target{"link", seeds, check, 400};

}  // namespace gpujpeg::fuzz
