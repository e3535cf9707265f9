// The two ends of the link on a simulated clock, with a network between them.
#pragma once

#include <deque>
#include <functional>
#include <map>

#include "gst/transport/link/receiver.hpp"
#include "gst/transport/link/sender.hpp"
#include "tests/support/picture.hpp"

namespace gpujpeg::test {

using namespace std::chrono_literals;
using link::Time;

/// One direction of a network: a queue in front of a wire, which may lose what it has carried.
struct Path {
  double mbit = 250;
  double queue_bytes = 64 << 10;
  Time delay = 100us;
  Time jitter{};  ///< It reorders packets.
  double loss = 0;
  double bursts = 0;  ///< The chance that a packet is the first of 20 that are lost.

  /// When it arrives, if it does.
  std::optional<Time> carry(std::size_t bytes, Time now, Random& random);

  Time free_at{};
  int left_in_burst = 0;
  long overflows = 0;
};

/// What became of the frames that the camera took in some time.
struct Outcome {
  double shown = 0;  ///< Shares of them.
  double whole = 0;
  double mbit = 0;  ///< Of the JPEGs that were shown.
  Time median_delay{};
  Time longest_delay{};
};

/// A camera takes 60 frames a second of 1080p, of about 160 Mbit/s or as the sender's budget
/// allows. A frame that comes out whole but changed, or twice, fails the test.
class Simulation {
 public:
  explicit Simulation(unsigned seed = 1) : random_(seed) {}

  void start_sender(link::Bytes secret = {});
  void start_receiver(link::Bytes secret = {}, bool sends_feedback = true);

  /// One that keeps to Reno's rules, through the same queue.
  void start_tcp_flow();
  double tcp_bytes() const { return tcp_.bytes; }

  /// Frames take a while to arrive, so run on past the end of an outcome().
  void run_for(Time time);
  Outcome outcome(Time from, Time to) const;
  Time now() const { return now_; }

  /// As if from the other end.
  std::optional<link::Refusal> give_receiver(link::Datagram datagram);
  std::optional<link::Refusal> give_sender(link::Datagram datagram, bool is_from_receiver = true);

  std::optional<link::Sender> sender;
  std::optional<link::Receiver> receiver;
  std::uint32_t first_timestamp = 0;  ///< The sender's.
  Path forward;
  Path back;
  bool obeys_budget = true;
  link::Sender::SkipStill skip_still{};
  std::function<Bytes()> camera;  ///< In place of the usual one.
  std::size_t mtu = 1400;         ///< For the next sender.
  Time stalled_until{};           ///< Till then, the sender gets no core to send with.
  Time seek{};                    ///< It is taken off the frames' own times.

  /// They see each datagram that an end sends, and return whether it goes on.
  std::function<bool(link::Bytes)> on_packet;
  std::function<bool(link::Bytes)> on_feedback;

  std::map<link::Refusal, int> refusals;

 private:
  struct Shot {
    Time taken_at;
    const Bytes* jpeg;
    std::optional<Time> shown_at{};
    bool is_whole = false;
  };
  struct Tcp {
    double window = 10;
    double threshold = 1e9;
    int in_flight = 0;
    Time recovered_at{};
    double bytes = 0;
  };

  void take_frame();
  void serve_sender();
  void serve_receiver();
  void show(const link::Receiver::Frame& frame);
  void send_tcp();
  void at(Time time, std::function<void()> event) { events_.emplace(time, std::move(event)); }

  Random random_;
  Time now_{};
  std::multimap<Time, std::function<void()>> events_;
  std::deque<Shot> shots_;
  std::deque<Bytes> from_camera_;  // The latest are kept.
  std::map<std::uint32_t, std::size_t> shot_by_timestamp_;
  Tcp tcp_;
};

}  // namespace gpujpeg::test
