// A broadcast programme on a lossy, encrypted link.
#include <atomic>
#include <cstring>
#include <random>
#include <sstream>
#include <thread>

#include "fixture.hpp"
#include "tests/pipelines/socket.hpp"

namespace gpujpeg::test {
namespace {

constexpr double frame_seconds = 1001.0 / 30000;
constexpr int first_flash = 40, flash_period = 20, flashes = 3;  // In frames.

/// Stands in front of a receiver's port, and loses 3 % of what goes either way.
class LossyRelay {
 public:
  LossyRelay(int port, int receiver_port) : socket_("127.0.0.1", port) {
    socket_.set(SOL_SOCKET, SO_RCVBUF, 1 << 20);
    thread_ = std::jthread([this, receiver_port](const std::stop_token& stop) {
      std::minstd_rand random(1);
      for (int from = 0, sender_port = 0; !stop.stop_requested();) {
        const Bytes packet = socket_.receive(20, &from);
        if (packet.empty()) continue;
        const bool is_answer = from == receiver_port;
        if (!is_answer) sender_port = from;
        if (random() % 100 < 3) {
          ++losses;
        } else {
          socket_.send(packet, "127.0.0.1", is_answer ? sender_port : receiver_port);
        }
      }
    });
  }

  std::atomic<int> losses = 0;

 private:
  Socket socket_;
  std::jthread thread_;
};

std::vector<double> frame_times(const std::string& file) {
  std::vector<double> times;
  std::istringstream lines(probed(file, "packet=pts_time"));
  for (std::string line; lines >> line;) times.push_back(std::stod(line));
  return times;
}

/// Each flash starts in its frame's second field, so only that frame has a dark top line over a
/// bright second one. With the fields swapped, none would.
std::vector<double> flash_times(const std::string& file) {
  EXPECT_TRUE(
      succeeds(ffmpeg + "-i " + file +
               " -an -vf extractplanes=y,crop=1:2:0:0 -fps_mode passthrough -f rawvideo lines"));
  const Bytes lines = read_file("lines");
  const std::vector<double> times = frame_times(file);
  EXPECT_EQ(lines.size(), 2 * times.size());
  std::vector<double> found;
  for (std::size_t frame = 0; frame < std::min(times.size(), lines.size() / 2); ++frame) {
    const int contrast = lines[2 * frame + 1] - lines[2 * frame];
    EXPECT_GT(contrast, -100) << "frame " << frame << " has its fields swapped";
    if (contrast > 100) found.push_back(times[frame]);
  }
  return found;
}

/// The beeps are on the left, and the right channel is silent.
std::vector<double> beep_times(const std::string& file) {
  EXPECT_EQ(probed(file, "stream=sample_rate,channels", "a"), "48000,2");
  EXPECT_TRUE(succeeds(ffmpeg + "-i " + file + " -vn -f s8 samples"));
  const Bytes samples = read_file("samples");
  const double start = std::stod(probed(file, "packet=pts_time", "a"));
  std::vector<double> found;
  int loudest_right = 0;
  for (std::size_t at = 0; at + 1 < samples.size(); at += 2) {
    const double time = start + static_cast<double>(at) / 96000;
    const bool is_loud = std::abs(static_cast<std::int8_t>(samples[at])) > 30;
    if (is_loud && (found.empty() || time > found.back() + 0.3)) found.push_back(time);
    loudest_right = std::max(loudest_right, std::abs(static_cast<std::int8_t>(samples[at + 1])));
  }
  EXPECT_LT(loudest_right, 10);
  return found;
}

void expect_in_step(const std::string& pictures, const std::string& sound) {
  SCOPED_TRACE(pictures);
  const std::vector<double> seen = flash_times(pictures);
  const std::vector<double> heard = beep_times(sound);
  ASSERT_EQ(heard.size(), flashes);
  // A host that stalls makes the sender skip frames.
  ASSERT_FALSE(seen.empty());
  for (const double flash : seen) {
    const double beep =
        std::ranges::min(heard, {}, [&](double time) { return std::abs(time - flash); });
    EXPECT_NEAR(beep, flash, 0.020);
    std::cout << pictures << ": the beep is " << 1000 * (beep - flash) << " ms after the flash\n";
  }
}

class Broadcast : public Program, public testing::WithParamInterface<std::string> {};

TEST_P(Broadcast, An1080iClipKeepsItsSyncFieldOrderAndTimecodeAndIsRecorded) {
  for (const char* name : {"avdec_mpeg2video", "timecodestamper"}) {
    if (!has_element(name)) GTEST_SKIP() << "GStreamer has no " << name;
  }
  // Fields 81 to 87 of each 40 from there are white, and a beep starts with the frame of the first.
  ASSERT_TRUE(succeeds(
      "head -c 32 /dev/urandom >key; " + ffmpeg +
      "-f lavfi -i \"color=black:1920x1080:60000/1001,format=yuv422p,"
      "drawbox=c=white:t=fill:w=64:h=64:enable='gt(n,80)*between(mod(n,40),1,7)',"
      "interlace=tff:lowpass=0\" "
      "-f lavfi -i "
      "\"aevalsrc='0.5*sin(6000*t)*gte(t,40.04/30)*lt(mod(t,20.02/30),0.1)|0':s=48000\" "
      "-t 3.1 -c:v mpeg2video -g 1 -q:v 2 -flags +ildct+ilme -top 1 -c:a pcm_s24le clip.mkv"));

  // avwait lets nothing through before the timecode that the clip's eleventh frame is given.
  const auto receiver = start_receiver(
      "--key-file key --record kept.mkv --sink 'avwait target-timecode-string=10:00:00:10"
      " ! videocrop right=1904 ! videoconvert ! video/x-raw,format=GRAY8 ! matroskamux"
      " ! filesink location=shown.mkv' --audio-sink 'matroskamux ! filesink location=heard.mka'");
  const int relay_port = free_port();
  const LossyRelay pictures(relay_port, port_number);
  const LossyRelay sound(relay_port + 2, port_number + 2);
  ASSERT_TRUE(succeeds(
      sender("--key-file key --audio-source clip.mkv --audio-codec " + GetParam() +
             " --source 'filesrc location=clip.mkv ! matroskademux ! avdec_mpeg2video"
             " ! timecodestamper drop-frame=true set-internal-timecode=\"10:00:00;00\"' --port " +
             std::to_string(relay_port))));
  const Outcome received = stopped(*receiver);
  ASSERT_TRUE(succeeded(received));

  EXPECT_GT(pictures.losses, 20);
  EXPECT_GT(sound.losses, 5);
  EXPECT_TRUE(says(received, "1920x1080 at 29.97 frames a second, interlaced"));
  EXPECT_TRUE(says(received, ", 10:00:0"));
  EXPECT_EQ(figure(received.output, "packets lost, "), 0) << "frames concealed";

  expect_in_step("shown.mkv", "heard.mka");
  const std::vector<double> shown = flash_times("shown.mkv");
  ASSERT_FALSE(shown.empty());
  const double frames_to_flash = (shown[0] - frame_times("shown.mkv").at(0)) / frame_seconds;
  EXPECT_NEAR(std::remainder(frames_to_flash - (first_flash - 10), flash_period), 0, 0.5);

  EXPECT_EQ(probed("kept.mkv", "stream=codec_name,width,height,field_order,r_frame_rate"),
            "mjpeg,1920,1080,tt,30000/1001");
  expect_in_step("kept.mkv", "kept.mkv");
}

INSTANTIATE_TEST_SUITE_P(Codecs, Broadcast, testing::Values("opus", "pcm"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace gpujpeg::test
