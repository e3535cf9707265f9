// The link's elements with stock GStreamer and FFmpeg at the other end.
#include <fstream>

#include "shell.hpp"

namespace gpujpeg::test {
namespace {

constexpr std::size_t frame_bytes = 320 * 240 * 3 / 2;
constexpr std::size_t frames = 5;

const std::string video =
    "videotestsrc pattern=snow num-buffers=" + std::to_string(frames) +
    " ! video/x-raw,format=I420,width=320,height=240,framerate=25/1 ! gpujpegenc backend=cpu ! ";
const std::string to_file = " ! filesink buffer-mode=unbuffered location=shown.yuv";

class StockPeers : public ShellTest {
 protected:
  void expect_shown(Process& receiver, const std::string& sender) const {
    ASSERT_TRUE(eventually([&] { return is_listening(port_); })) << receiver.wait().output;
    const Outcome sent = run(sender);
    ASSERT_TRUE(succeeded(sent));
    EXPECT_EQ(sent.output.find("WARNING"), std::string::npos) << sent.output;
    ASSERT_TRUE(eventually([] { return read_file("shown.yuv").size() >= frames * frame_bytes; }))
        << receiver.output();
    EXPECT_TRUE(read_file("shown.yuv") == read_file("expected.yuv"));
  }

  std::string our_sink(int pace) const {
    return gst_launch + video + "rtpgpujpegsink host=127.0.0.1 pace=" + std::to_string(pace) +
           " port=" + port() + " bind-port=" + port(2);
  }

  std::string port(int offset = 0) const { return std::to_string(port_ + offset); }

  const int port_ = free_port();
};

// At the faster pace, packets are padded.
TEST_F(StockPeers, GstreamerPlaysOurSink) {
  ASSERT_TRUE(succeeds(gst_launch + video + "jpegdec ! filesink location=expected.yuv"));
  const std::string receiving =
      gst_launch + "rtpbin name=bin udpsrc address=127.0.0.1 buffer-size=4194304 port=" + port() +
      " caps=application/x-rtp,media=video,encoding-name=JPEG,clock-rate=90000,payload=26"
      " ! bin.recv_rtp_sink_0 udpsrc address=127.0.0.1 port=" +
      port(1) +
      " ! bin.recv_rtcp_sink_0 bin.send_rtcp_src_0 ! udpsink sync=false async=false"
      " host=127.0.0.1 port=" +
      port(2) + " bin. ! rtpjpegdepay ! jpegdec" + to_file;
  for (const int pace : {100'000, 1'000'000}) {
    Process receiver(receiving);
    expect_shown(receiver, our_sink(pace));
    EXPECT_EQ(receiver.output(), "");
    std::filesystem::remove("shown.yuv");
  }
}

TEST_F(StockPeers, FfmpegPlaysOurSink) {
  ASSERT_TRUE(succeeds(gst_launch + video + "filesink location=sent.mjpeg && " + ffmpeg +
                       "-v error -i sent.mjpeg -f rawvideo expected.yuv"));
  std::ofstream("stream.sdp") << "v=0\nc=IN IP4 127.0.0.1\nm=video " << port() << " RTP/AVP 26\n";
  const std::string receiving =
      ffmpeg +
      "-protocol_whitelist file,udp,rtp -localaddr 127.0.0.1 -analyzeduration 1 "
      "-i stream.sdp -fps_mode passthrough -flush_packets 1 -f rawvideo shown.yuv";
  for (const int pace : {100'000, 1'000'000}) {
    Process receiver(receiving);
    expect_shown(receiver, our_sink(pace));
    EXPECT_EQ(receiver.output(), "");
    std::filesystem::remove("shown.yuv");
  }
}

// FFmpeg gives the fields one time, and says so when it writes them.
TEST_F(StockPeers, BothShowEachFieldOfInterlacedVideoAsAPicture) {
  const std::string fields =
      "videotestsrc pattern=snow num-buffers=" + std::to_string(frames) +
      " ! "
      "video/x-raw,format=I420,width=320,height=240,framerate=30000/1001,interlace-mode=interleaved"
      " ! gpujpegenc backend=cpu fields=on ! ";
  const std::string sending = gst_launch + fields + "rtpgpujpegsink host=127.0.0.1 port=" + port();
  ASSERT_TRUE(succeeds(gst_launch + fields + "filesink location=sent.mjpeg && " + ffmpeg +
                       "-v error -i sent.mjpeg -f rawvideo expected.yuv"));
  std::ofstream("stream.sdp") << "v=0\nc=IN IP4 127.0.0.1\nm=video " << port() << " RTP/AVP 26\n";
  {
    Process receiver(ffmpeg +
                     "-protocol_whitelist file,udp,rtp -localaddr 127.0.0.1 -analyzeduration 1 "
                     "-i stream.sdp -fps_mode passthrough -flush_packets 1 -f rawvideo shown.yuv");
    expect_shown(receiver, sending);
  }
  ASSERT_TRUE(succeeds("rm shown.yuv; " + gst_launch +
                       "filesrc location=sent.mjpeg ! jpegdec ! filesink location=expected.yuv"));
  Process receiver(gst_launch + "udpsrc address=127.0.0.1 buffer-size=4194304 port=" + port() +
                   " caps=application/x-rtp,media=video,encoding-name=JPEG,clock-rate=90000"
                   " ! rtpjpegdepay ! jpegdec" +
                   to_file);
  expect_shown(receiver, sending);
}

TEST_F(StockPeers, OurSourcePlaysGstreamerAndFfmpeg) {
  ASSERT_TRUE(succeeds(gst_launch + video + "filesink location=sent.mjpeg && " + gst_launch +
                       video + "jpegdec ! filesink location=expected.yuv"));
  const std::string receiving =
      gst_launch + "rtpgpujpegsrc uri=rtp://127.0.0.1:" + port() + " ! jpegdec" + to_file;
  for (const std::string& sender :
       {gst_launch + video + "rtpjpegpay ! udpsink host=127.0.0.1 port=" + port(),
        ffmpeg + "-re -i sent.mjpeg -c copy -f rtp rtp://127.0.0.1:" + port()}) {
    Process receiver(receiving);
    expect_shown(receiver, sender);
    std::filesystem::remove("shown.yuv");
  }
}

}  // namespace
}  // namespace gpujpeg::test
