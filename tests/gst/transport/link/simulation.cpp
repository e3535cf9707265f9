#include "tests/gst/transport/link/simulation.hpp"

#include <gtest/gtest.h>

#include <cstring>

#include "tests/support/files.hpp"
#include "tests/support/reference.hpp"

#include "tests/gst/transport/receiving.hpp"

namespace gpujpeg::test {
namespace {

constexpr rtp::FrameRate frame_rate{60, 1};

Time time_of_shot(std::size_t number) { return number * Time(1s) / frame_rate.numerator; }

// The same picture at rising qualities.
const std::vector<Bytes>& ladder() {
  static const std::vector<Bytes> jpegs = [] {
    const Picture picture = painted(PixelFormat::rgb, 1920, 1080, Pattern::scene);
    std::vector<Bytes> made;
    for (int quality = 3; made.empty() || made.back().size() < 330'000; quality += 2)
      made.push_back(reference_encode(picture, {.quality = quality, .restart_interval = 15}));
    return made;
  }();
  return jpegs;
}

bool happens(double chance, Random& random) { return random.between(0, 999'999) < chance * 1e6; }

bool have_same_scan(const Bytes& one, const Bytes& other) {
  const std::size_t bytes = one.size() - scan_offset(one);
  return bytes == other.size() - scan_offset(other) &&
         std::memcmp(&one[one.size() - bytes], &other[other.size() - bytes], bytes) == 0;
}

}  // namespace

std::optional<Time> Path::carry(std::size_t bytes, Time now, Random& random) {
  constexpr double header_bytes = 42;  // Ethernet, IP and UDP.
  const double rate = mbit * 1e6 / 8;
  const double on_wire = static_cast<double>(bytes) + header_bytes;
  free_at = std::max(free_at, now);
  if (link::seconds_in(free_at - now) * rate + on_wire > queue_bytes) {
    ++overflows;
    return std::nullopt;
  }
  free_at += link::time_of(on_wire / rate);
  if (left_in_burst == 0 && happens(bursts, random)) left_in_burst = 20;
  if (left_in_burst > 0) {
    --left_in_burst;
    return std::nullopt;
  }
  if (happens(loss, random)) return std::nullopt;
  return free_at + delay + jitter * random.between(0, 1000) / 1000;
}

void Simulation::start_sender(link::Bytes secret) {
  first_timestamp = random_.between(0, 1 << 30) * 4U;
  sender = *link::Sender::create(
      {.mtu = mtu,
       .secret = secret,
       .ssrc = static_cast<std::uint32_t>(random_.between(0, 1 << 30)),
       .first_sequence = static_cast<std::uint16_t>(random_.between(0, 65535)),
       .first_timestamp = first_timestamp});
}

void Simulation::start_receiver(link::Bytes secret, bool sends_feedback) {
  receiver = *link::Receiver::create(
      {secret, sends_feedback, static_cast<std::uint32_t>(random_.between(0, 1 << 30))});
}

void Simulation::run_for(Time time) {
  for (const Time end = now_ + time; now_ < end;) {
    if (now_ >= time_of_shot(shots_.size())) take_frame();
    while (!events_.empty() && events_.begin()->first <= now_)
      events_.extract(events_.begin()).mapped()();
    if (now_ >= stalled_until) serve_sender();
    if (receiver) serve_receiver();

    // A real timer rings a little late.
    const Time deadline = std::min(sender ? sender->deadline() : link::never,
                                   receiver ? receiver->deadline() : link::never);
    now_ = std::min({end, time_of_shot(shots_.size()), std::max(deadline, now_) + 20us,
                     events_.empty() ? link::never : events_.begin()->first});
  }
}

void Simulation::take_frame() {
  const std::size_t budget =
      sender && obeys_budget ? sender->budget().value_or(SIZE_MAX) : SIZE_MAX;
  const Bytes* jpeg = &ladder().front();
  for (const Bytes& rung : ladder()) jpeg = rung.size() <= budget ? &rung : jpeg;
  if (camera) jpeg = &from_camera_.emplace_back(camera());
  if (constexpr std::size_t kept = 60; from_camera_.size() > kept)
    from_camera_[from_camera_.size() - kept] = Bytes();
  shots_.push_back({now_, jpeg});
  if (!sender) return;
  shot_by_timestamp_[first_timestamp + link::ticks_in(now_)] = shots_.size() - 1;
  EXPECT_TRUE(
      sender->add_frame({*jpeg, now_ - seek, {{.rate = frame_rate}}, {}, skip_still}, now_));
}

void Simulation::serve_sender() {
  const auto send = [&](link::Bytes packet) {
    if (on_packet && !on_packet(packet)) return;
    if (const std::optional<Time> arrival = forward.carry(packet.size(), now_, random_)) {
      at(*arrival, [this, copy = link::Datagram(packet.begin(), packet.end())]() mutable {
        give_receiver(std::move(copy));
      });
    }
  };
  if (!sender) return;
  for (const link::Bytes packet : sender->next_batch(now_)) send(packet);
  if (const auto report = sender->next_report(now_, 1'800'000'000s + now_)) send(*report);
}

void Simulation::serve_receiver() {
  if (!receiver) return;
  receiver->expire(now_);
  while (const auto frame = receiver->pop(now_)) {
    if (*frame) show(**frame);
  }
  while (const auto feedback = receiver->next_feedback(now_)) {
    const link::Datagram& datagram = feedback->datagram;
    if (on_feedback && !on_feedback(datagram)) continue;
    if (const std::optional<Time> arrival = back.carry(datagram.size(), now_, random_))
      at(*arrival, [this, datagram] { give_sender(datagram); });
  }
}

std::optional<link::Refusal> Simulation::give_receiver(link::Datagram datagram) {
  static const link::Receiver::Peer peer = std::make_shared<int>();
  const auto refusal = receiver ? receiver->take(datagram, peer, now_, now_) : std::nullopt;
  if (refusal) ++refusals[*refusal];
  return refusal;
}

std::optional<link::Refusal> Simulation::give_sender(link::Datagram datagram,
                                                     bool is_from_receiver) {
  const auto refusal = sender ? sender->hear(datagram, is_from_receiver, now_) : std::nullopt;
  if (refusal) ++refusals[*refusal];
  return refusal;
}

void Simulation::show(const link::Receiver::Frame& frame) {
  Shot& shot = shots_[shot_by_timestamp_.at(frame.timestamp)];
  EXPECT_FALSE(shot.shown_at) << "twice, the frame of " << link::seconds_in(shot.taken_at) << " s";
  shot.shown_at = now_;
  shot.is_whole = frame.lost_intervals.empty();
  EXPECT_TRUE(
      !shot.is_whole ||
      have_same_scan({frame.jpeg.data(), frame.jpeg.data() + frame.jpeg.size()}, *shot.jpeg));
  if (camera && !shot.is_whole) {
    std::vector<Bytes> got = intervals_of(bytes_of(frame.jpeg));
    const std::vector<Bytes> sent = intervals_of(*shot.jpeg);
    for (const int lost : frame.lost_intervals) got.at(lost) = sent.at(lost);
    EXPECT_TRUE(got == sent);
  }
  EXPECT_TRUE(frame.rate == frame_rate && frame.size == (rtp::PictureSize{1920, 1080}));
  EXPECT_FALSE(frame.repairs.any());
}

Outcome Simulation::outcome(Time from, Time to) const {
  Outcome outcome;
  std::vector<Time> delays;
  double taken = 0;
  for (const Shot& shot : shots_) {
    if (shot.taken_at < from || shot.taken_at >= to) continue;
    ++taken;
    if (!shot.shown_at) continue;
    delays.push_back(*shot.shown_at - shot.taken_at);
    outcome.whole += shot.is_whole ? 1 : 0;
    outcome.mbit += 8e-6 * static_cast<double>(shot.jpeg->size()) / link::seconds_in(to - from);
  }
  outcome.whole /= taken;
  outcome.shown = static_cast<double>(delays.size()) / taken;
  std::ranges::sort(delays);
  if (!delays.empty()) {
    outcome.median_delay = delays[delays.size() / 2];
    outcome.longest_delay = delays.back();
  }
  return outcome;
}

void Simulation::start_tcp_flow() { send_tcp(); }

// A loss is known about a round trip later, as with selective acknowledgements.
void Simulation::send_tcp() {
  constexpr std::size_t segment_bytes = 1448;
  for (; tcp_.in_flight < tcp_.window; ++tcp_.in_flight) {
    const std::optional<Time> arrival = forward.carry(segment_bytes, now_, random_);
    const Time heard_at = arrival.value_or(forward.free_at + forward.delay) + back.delay;
    at(heard_at, [this, sent_at = now_, arrived = arrival.has_value()] {
      --tcp_.in_flight;
      if (arrived) {
        tcp_.bytes += segment_bytes;
        tcp_.window += tcp_.window < tcp_.threshold ? 1 : 1 / tcp_.window;
      } else if (sent_at >= tcp_.recovered_at) {
        tcp_.window = tcp_.threshold = std::max(tcp_.window / 2, 2.0);
        tcp_.recovered_at = now_;
      }
      send_tcp();
    });
  }
}

}  // namespace gpujpeg::test
