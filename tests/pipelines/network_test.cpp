// pipelines/send, receive and serve, on loopback. Streams are short enough for a socket buffer to
// hold them, so a busy machine loses nothing.
#include <algorithm>
#include <array>
#include <fstream>
#include <thread>

#include "chart.hpp"
#include "shell.hpp"
#include "socket.hpp"

namespace gpujpeg::test {
namespace {

using std::to_string;

constexpr const char* group = "239.255.77.1";
const std::string ffmpeg_client = "ffmpeg -nostdin -probesize 32 -fpsprobesize 0 -threads 1 ";
const std::string two_frames_to_rgb =
    " -frames:v 2 -sws_flags accurate_rnd+full_chroma_int -pix_fmt rgb24 -f rawvideo -y ";

/// Passes packets from one port to another, except those that `is_lost` picks by their number.
std::jthread relay(int from, int to, const std::function<bool(int)>& is_lost) {
  auto socket = std::make_shared<Socket>("127.0.0.1", from);
  socket->set(SOL_SOCKET, SO_RCVBUF, 1 << 20);
  return std::jthread([=](const std::stop_token& stop) {
    for (int number = 0; !stop.stop_requested();) {
      const Bytes packet = socket->receive(20);
      if (!packet.empty() && !is_lost(number++)) socket->send(packet, "127.0.0.1", to);
    }
  });
}

bool loopback_carries_multicast() {
  const int port = free_port();
  const Socket socket(group, port);
  const in_addr loopback{htonl(INADDR_LOOPBACK)};
  if (!socket.set(IPPROTO_IP, IP_MULTICAST_TTL, 0) ||
      !socket.set(IPPROTO_IP, IP_MULTICAST_IF, loopback) ||
      !socket.set(IPPROTO_IP, IP_ADD_MEMBERSHIP, ip_mreq{{inet_addr(group)}, loopback}) ||
      !Socket("127.0.0.1", 0).set(SOL_SOCKET, SO_BINDTODEVICE, "lo")) {  // As udpsink does.
    return false;
  }
  socket.send({1}, group, port);
  return !socket.receive(1000).empty();
}

/// pipelines/receive, writing RGB.
class Receiver {
 public:
  Receiver(int port, const std::string& options, const std::string& file = "received.rgb")
      : file_(file),
        process_(scripts + "receive --address 127.0.0.1 --port " + to_string(port) + " " + options +
                 " --sink 'video/x-raw,format=RGB ! filesink buffer-mode=unbuffered sync=false"
                 " location=" +
                 file + "'") {
    // The line of figures starts once all its sockets are open.
    EXPECT_TRUE(eventually([&] { return figure(process_.output(), "frames/s, ") >= 0; }))
        << process_.output();
  }

  /// Waits for so many bytes of frames, and presses Ctrl-C.
  Bytes finish(std::size_t bytes) {
    EXPECT_TRUE(eventually([&] { return std::filesystem::file_size(file_) >= bytes; }))
        << process_.output();
    process_.interrupt();
    outcome = process_.wait();
    EXPECT_TRUE(succeeded(outcome));
    Bytes frames = read_file(file_);
    EXPECT_EQ(frames.size(), bytes);
    return frames;
  }

  Outcome outcome{};

 private:
  std::string file_;
  Process process_;
};

class Network : public ShellTest {
 protected:
  static std::string send(int to, const std::string& options) {
    return scripts + "send --fps 20 --port " + to_string(to) + " " + options;
  }

  static std::string chart() {
    write_chart("chart.png", "-y -frames:v 1");
    return " --source chart.png --size " + chart_size + " ";
  }

  /// Twelve frames of a moving pattern. Three after the second lose a burst of three packets.
  Bytes cross_lossy_link(const std::string& fec, Outcome& outcome) const {
    Receiver receiver(port, fec.empty() ? "" : fec + " --size 322x240 --latency 1000");
    const int relay_port = free_port();
    std::vector<std::jthread> relays;
    for (const int above : {0, 2, 4}) {
      relays.push_back(relay(relay_port + above, port + above, [above](int number) {
        return above == 0 && number > 100 && number < 400 && number % 100 >= 30 &&
               number % 100 < 33;
      }));
    }
    EXPECT_TRUE(succeeds(send(relay_port, pattern + fec)));
    Bytes frames = receiver.finish(pattern_bytes);
    outcome = receiver.outcome;
    return frames;
  }

  /// That width travels in a header extension, as that of 4K does.
  static inline const std::string pattern = "127.0.0.1 --size 322x240 --mtu 300 --frames 12 ";
  static constexpr std::size_t pattern_bytes = 12 * 968 * 240;
  const int port = free_port();
};

TEST_F(Network, APictureCrossesInItsColoursAndIsRecorded) {
  Receiver receiver(port, "--record film.mkv");
  const Outcome sender = run(send(port, chart() + "--frames 4 127.0.0.1"));
  ASSERT_TRUE(succeeded(sender));
  EXPECT_TRUE(says(sender, "Encoded 4 frames"));
  EXPECT_LE(chart_error(receiver.finish(4 * chart_bytes)), 4);
  EXPECT_TRUE(says(receiver.outcome, "0.00 % of packets lost, 0 frames concealed, 0 lost"));

  ASSERT_TRUE(
      succeeds("ffmpeg -i film.mkv -vsync passthrough -pix_fmt rgb24 -f rawvideo film.rgb"));
  EXPECT_EQ(read_file("film.rgb").size(), 4 * chart_bytes);
  EXPECT_LE(chart_error(read_file("film.rgb")), 6);
}

TEST_F(Network, TheTestPatternCrossesIn4K) {
  constexpr std::size_t row_bytes = 3840 * 3;
  constexpr std::size_t frame_bytes = row_bytes * 2160;
  Receiver receiver(port, "--size 4K");
  ASSERT_TRUE(succeeds(send(port, "127.0.0.1 --size 4K --quality 50 --frames 2")));
  const Bytes frames = receiver.finish(2 * frame_bytes);
  ASSERT_EQ(frames.size(), 2 * frame_bytes);

  // White, yellow, cyan, green, magenta, red and blue, as bits of red, green and blue.
  constexpr std::array bars{7, 6, 3, 2, 5, 4, 1};
  for (std::size_t bar = 0; bar < bars.size(); ++bar) {
    const std::size_t at = frame_bytes + 1000 * row_bytes + (2 * bar + 1) * 3840 / 14 * 3;
    for (int channel = 0; channel < 3; ++channel) {
      EXPECT_NEAR(frames[at + channel], (bars[bar] >> (2 - channel) & 1) * 255, 6) << "bar " << bar;
    }
  }
}

TEST_F(Network, ASizeInNoMultipleOfEightCrossesExactly) {
  Receiver receiver(port, "");
  ASSERT_TRUE(succeeds(send(port, "127.0.0.1 --size 100x75 --frames 2")));
  EXPECT_EQ(receiver.finish(2 * 100 * 75 * 3).size(), 2U * 100 * 75 * 3);
}

TEST_F(Network, LostPacketsAreCountedAndConcealedOrElseRebuilt) {
  Receiver receiver(port, "");
  ASSERT_TRUE(succeeds(send(port, pattern)));
  const Bytes whole = receiver.finish(pattern_bytes);

  Outcome outcome{};
  EXPECT_FALSE(cross_lossy_link("", outcome) == whole);
  EXPECT_GT(figure(outcome.output, "bytes, "), 0.5) << outcome.output;
  EXPECT_GE(figure(outcome.output, "packets lost, "), 3) << outcome.output;

  // The jitter buffer may drop a packet of the second frame, while it learns the packet rate.
  const Bytes rebuilt = cross_lossy_link("--fec", outcome);
  ASSERT_EQ(rebuilt.size(), whole.size());
  EXPECT_TRUE(std::equal(whole.begin() + whole.size() / 6, whole.end(),
                         rebuilt.begin() + whole.size() / 6));
  EXPECT_LE(figure(outcome.output, "packets lost, "), 1) << outcome.output;
}

TEST_F(Network, ASenderMayStartAgainBehindTheJitterBuffer) {
  const Receiver receiver(port, "--fec --size 322x240");
  for (int sender = 0; sender < 3; ++sender) ASSERT_TRUE(succeeds(send(port, pattern + "--fec")));
  // A new stream's numbers may by chance follow closely on the old, which costs a frame or two.
  EXPECT_TRUE(
      eventually([] { return std::filesystem::file_size("received.rgb") > 2.5 * pattern_bytes; }));
}

TEST_F(Network, TwoReceiversGetOneMulticastStream) {
  if (!loopback_carries_multicast()) GTEST_SKIP() << "the loopback interface carries no multicast";
  const std::string join = std::string("--interface lo --address ") + group;
  Receiver first(port, join, "first.rgb");
  Receiver second(port, join, "second.rgb");
  ASSERT_TRUE(
      succeeds(send(port, chart() + "--frames 3 --ttl 0 --interface lo --sdp s.sdp " + group)));
  EXPECT_LE(chart_error(first.finish(3 * chart_bytes)), 4);
  EXPECT_LE(chart_error(second.finish(3 * chart_bytes)), 4);
  EXPECT_TRUE(says(run("cat s.sdp"), std::string("c=IN IP4 ") + group + "/0\r\n"));
}

TEST_F(Network, FfmpegPlaysTheSdpWhileTheSenderReports) {
  Process sender(send(port, chart() + "--fec --sdp stream.sdp --frames 2000 127.0.0.1"));
  ASSERT_TRUE(eventually([&] { return figure(sender.output(), "frames/s, ") > 0; }));
  const bool can_bind = run("ffmpeg -h demuxer=sdp | grep localaddr").status == 0;  // From 5.0.
  ASSERT_TRUE(succeeds(ffmpeg_client + (can_bind ? "-localaddr 127.0.0.1" : "") +
                       " -protocol_whitelist file,rtp,udp -i stream.sdp" + two_frames_to_rgb +
                       "shown.rgb"));
  EXPECT_EQ(read_file("shown.rgb").size(), 2 * chart_bytes);
  EXPECT_LE(chart_error(read_file("shown.rgb")), 4);
  sender.interrupt();
  EXPECT_TRUE(succeeded(sender.wait()));
}

TEST_F(Network, ReceiveAdvisesOnlyWhenTheKernelCapsItsBuffer) {
  int allowed_bytes = 0;
  std::ifstream("/proc/sys/net/core/rmem_max") >> allowed_bytes;
  const bool is_exempt = Socket("127.0.0.1", 0).set(SOL_SOCKET, SO_RCVBUFFORCE, 1 << 20);
  for (const auto& [size, bytes] : {std::pair{"720p", 4194304}, std::pair{"8K", 66355200}}) {
    Receiver receiver(port, std::string("--size ") + size);
    receiver.finish(0);
    EXPECT_EQ(bool(says(receiver.outcome, "sysctl -w net.core.rmem_max=" + to_string(bytes))),
              !is_exempt && allowed_bytes < bytes)
        << receiver.outcome.output;
  }
}

TEST_F(Network, ReceiveNeedsADisplayOrASink) {
  const Outcome receive =
      run("unset DISPLAY WAYLAND_DISPLAY; " + scripts + "receive --address 127.0.0.1");
  EXPECT_EQ(receive.status, 2);
  EXPECT_TRUE(says(receive, "no display"));
}

class Rtsp : public Network {
 protected:
  void SetUp() override {
    if (!succeeds("test -x \"$GPUJPEG_BUILD_DIR\"/pipelines/gpujpeg-rtsp-server")) {
      GTEST_SKIP() << "this build has no RTSP server";
    }
  }

  void start(const std::string& options) {
    server.emplace(serve + options);
    ASSERT_TRUE(eventually([&] {
      return says({0, server->output()}, "Serving " + url);
    })) << server->output();
  }

  const std::string serve = scripts + "serve --fps 10 --port " + to_string(port) + " ";
  const std::string url = "rtsp://127.0.0.1:" + to_string(port) + "/video";
  std::optional<Process> server;
};

TEST_F(Rtsp, FfmpegPlaysItOverUdpAndTcpAtOnce) {
  ASSERT_NO_FATAL_FAILURE(start(chart()));
  Process udp(ffmpeg_client + "-rtsp_transport udp -i " + url + two_frames_to_rgb + "udp.rgb");
  Process tcp(ffmpeg_client + "-rtsp_transport tcp -i " + url + two_frames_to_rgb + "tcp.rgb");
  EXPECT_TRUE(succeeded(udp.wait()));
  EXPECT_TRUE(succeeded(tcp.wait()));
  for (const char* file : {"udp.rgb", "tcp.rgb"}) {
    EXPECT_EQ(read_file(file).size(), 2 * chart_bytes) << file;
    EXPECT_LE(chart_error(read_file(file)), 4) << file;
  }
  server->interrupt();
  EXPECT_TRUE(succeeded(server->wait()));
}

TEST_F(Rtsp, EachClientGetsAFileFromItsStartAtItsExactSize) {
  write_chart("a (chart).mkv", "-c:v png");
  ASSERT_NO_FATAL_FAILURE(start("--source 'a (chart).mkv' --size 2100x30"));
  for (int client = 0; client < 2; ++client) {
    ASSERT_TRUE(succeeds("gst-launch-1.0 rtspsrc protocols=tcp latency=50 location=" + url +
                         " ! rtpgpujpegdepay ! gpujpegdec ! video/x-raw,format=RGB"
                         " ! filesink location=shown.rgb"));
    EXPECT_EQ(read_file("shown.rgb").size(), 6U * 2100 * 30 * 3);
  }
}

TEST_F(Rtsp, ItListensOnLoopbackAloneAndNamesWhatStopsIt) {
  ASSERT_NO_FATAL_FAILURE(start("--size 64x48"));
  EXPECT_TRUE(succeeds("grep \" 0100007F:$(printf %04X " + to_string(port) + ") \" /proc/net/tcp"));
  for (const auto& [options, message] :
       {std::pair{"--size 64x48", "in use"}, std::pair{"--address here", "not an IP address"},
        std::pair{"--source \"$GPUJPEG_SOURCE_DIR\"/meson.build", "text file"}}) {
    const Outcome second = run(serve + options);
    EXPECT_EQ(second.status, 1) << options;
    EXPECT_TRUE(says(second, message));
  }
}

}  // namespace
}  // namespace gpujpeg::test
