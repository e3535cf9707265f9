// The manual's recipes for MediaMTX and SRT.
#include <fstream>

#include "fixture.hpp"
#include "tests/pipelines/chart.hpp"

namespace gpujpeg::test {
namespace {

const std::string to_rgb =
    " -map v -frames:v 3 -sws_flags accurate_rnd+full_chroma_int -pix_fmt rgb24 -f rawvideo "
    "shown.rgb";
const std::string to_samples = " -map a -t 0.2 -ac 1 -f s8 heard";

class Relaying : public Program {
 protected:
  Relaying() { write_chart("chart.png", "-frames:v 1"); }

  static void expect_chart() {
    const Bytes shown = read_file("shown.rgb");
    ASSERT_GE(shown.size(), 3 * chart_bytes);
    EXPECT_LE(chart_error({shown.begin(), shown.begin() + 3 * chart_bytes}), 3);
  }

  static void expect_tone() {
    const auto is_loud = [](std::uint8_t sample) { return sample > 50 && sample < 128; };
    EXPECT_GT(std::ranges::count_if(read_file("heard"), is_loud), 500);
  }

  const std::string chart_video =
      "filesrc location=chart.png ! pngdec ! imagefreeze is-live=true ! gpujpegenc backend=cpu ! ";
  const std::string srt = "srt://127.0.0.1:" + port + "?passphrase=not-a-good-one";
};

TEST_F(Relaying, FfmpegPlaysPictureAndSoundThroughMediaMtx) {
  if (run("command -v mediamtx").status != 0) GTEST_SKIP() << "mediamtx is not on PATH";
  const Process server(link_program + "serve --backend cpu --source chart.png" +
                       " --audio-source 'audiotestsrc is-live=true' --port " + port);
  ASSERT_TRUE(comes_to_say(server, "Serving"));
  const std::string relay_address = "127.0.0.1:" + std::to_string(free_port());
  std::ofstream("mediamtx.yml") << "rtspAddress: " << relay_address << R"(
rtspTransports: [tcp]
rtmp: no
hls: no
webrtc: no
srt: no
writeQueueSize: 4096
paths:
  live:
    source: rtsp://127.0.0.1:)" << port
                                << R"(/video
    rtspTransport: tcp
)";
  const Process relay("exec mediamtx mediamtx.yml");
  ASSERT_TRUE(comes_to_say(relay, "2 tracks"));
  ASSERT_TRUE(succeeds(ffmpeg + "-rtsp_transport tcp -analyzeduration 1 -i rtsp://" +
                       relay_address + "/live" + to_rgb + to_samples))
      << relay.output();
  expect_chart();
  expect_tone();
  EXPECT_THAT(relay.output(), testing::Not(HasSubstr("WAR")));
}

TEST_F(Relaying, RtpCrossesSrt) {
  if (!has_element("srtsink")) GTEST_SKIP() << "GStreamer has no SRT";
  const Process receiver(
      gst_launch + "srtsrc uri='" + srt +
      "&mode=listener' ! application/x-rtp,media=video,encoding-name=JPEG,clock-rate=90000"
      " ! rtpgpujpegdepay ! gpujpegdec backend=cpu ! video/x-raw,format=RGB"
      " ! filesink buffer-mode=unbuffered location=shown.rgb");
  ASSERT_TRUE(eventually([&] { return is_listening(port_number); })) << receiver.output();
  const Process source(gst_launch + chart_video +
                       "rtpgpujpegpay mtu=1316 ! srtsink sync=false uri='" + srt + "'");
  ASSERT_TRUE(eventually([] { return read_file("shown.rgb").size() >= 3 * chart_bytes; }))
      << source.output() << receiver.output();
  expect_chart();
}

TEST_F(Relaying, AProgrammeCrossesSrtInMatroskaAndGoesOnByTheLink) {
  if (!has_element("srtsink")) GTEST_SKIP() << "GStreamer has no SRT";
  const auto receiver = start_receiver("--record kept.mkv");
  const int srt_port = free_port();
  const std::string uri =
      "srt://127.0.0.1:" + std::to_string(srt_port) + "?passphrase=not-a-good-one";
  Process gateway(sender("--source '" + uri + "&mode=listener'"));
  ASSERT_TRUE(eventually([&] { return is_listening(srt_port); })) << gateway.output();
  const Process source(gst_launch + chart_video +
                       "queue ! matroskamux name=muxer streamable=true ! srtsink sync=false uri='" +
                       uri + "' audiotestsrc is-live=true ! opusenc ! queue ! muxer.");
  ASSERT_TRUE(eventually([] { return frames_in("kept.mkv") >= 15; }))
      << source.output() << gateway.output();
  EXPECT_TRUE(says(stopped(gateway), "pass through untouched"));
  ASSERT_TRUE(succeeded(stopped(*receiver)));
  ASSERT_TRUE(succeeds(ffmpeg + "-i kept.mkv" + to_rgb + to_samples));
  expect_chart();
  expect_tone();
}

}  // namespace
}  // namespace gpujpeg::test
