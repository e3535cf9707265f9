// The link's elements with stock GStreamer and FFmpeg at the other end.
#include <fstream>
#include <set>

#include "gpujpeg/encoder.hpp"
#include "shell.hpp"
#include "tests/support/picture.hpp"

namespace gpujpeg::test {
namespace {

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
    ASSERT_TRUE(eventually([] {
      return read_file("shown.yuv").size() >= read_file("expected.yuv").size();
    })) << receiver.output();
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

// Each frame has other tables, and in the end there are more of them than Q has numbers for.
TEST_F(StockPeers, BothPlayCompactFramesWhoseBudgetNeverRests) {
  const Picture picture = painted(PixelFormat::i420, 96, 64, Pattern::noise);
  Encoder encoder = *Encoder::create(Device::cpu());
  std::set<double> qualities;
  for (int frame = 0; frame < 300; ++frame) {
    const Buffer jpeg = *encoder.encode(
        picture.image(), Tuning::compact,
        {.quality = 100,
         .max_bytes = std::size_t{900} + frame * 77 % 300 * (frame * 77 % 300) / 10});
    write_file(std::to_string(1000 + frame) + ".jpg", {jpeg.bytes().begin(), jpeg.bytes().end()});
    qualities.insert(encoder.quality());
  }
  ASSERT_GT(qualities.size(), 127U);
  const std::string files = gst_launch +
                            "multifilesrc location=%d.jpg index=1000 "
                            "caps=image/jpeg,width=96,height=64,framerate=200/1 ! ";
  const std::string sending = files + "rtpgpujpegsink host=127.0.0.1 port=" + port();

  ASSERT_TRUE(succeeds("cat *.jpg >sent.mjpeg; " + ffmpeg +
                       "-v error -i sent.mjpeg -f rawvideo expected.yuv"));
  std::ofstream("stream.sdp") << "v=0\nc=IN IP4 127.0.0.1\nm=video " << port() << " RTP/AVP 26\n";
  {
    Process receiver(
        ffmpeg +
        "-protocol_whitelist file,udp,rtp -localaddr 127.0.0.1 -analyzeduration 1 "
        "-buffer_size 4194304 -i stream.sdp -fps_mode passthrough -enc_time_base 1/90000 "
        "-flush_packets 1 -f rawvideo shown.yuv");
    expect_shown(receiver, sending);
    EXPECT_EQ(receiver.output(), "");
  }
  ASSERT_TRUE(succeeds("rm shown.yuv; " + files + "jpegdec ! filesink location=expected.yuv"));
  Process receiver(gst_launch + "udpsrc address=127.0.0.1 buffer-size=4194304 port=" + port() +
                   " caps=application/x-rtp,media=video,encoding-name=JPEG,clock-rate=90000"
                   " ! rtpjpegdepay ! jpegdec" +
                   to_file);
  expect_shown(receiver, sending);
  EXPECT_EQ(receiver.output(), "");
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
