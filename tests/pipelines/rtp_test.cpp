// The RTP elements with FFmpeg at the other end of a loopback socket.
#include <fstream>

#include "shell.hpp"

namespace gpujpeg::test {
namespace {

class WithFfmpeg : public ShellTest {
 protected:
  static void expect_same_pixels() {
    ASSERT_TRUE(succeeds("djpeg sent.jpg >sent.ppm && djpeg received.jpg >received.ppm"));
    EXPECT_TRUE(read_file("received.ppm") == read_file("sent.ppm"));
  }

  static void expect_ffmpeg_receives(const std::string& caps, const std::string& settings) {
    const std::string port = std::to_string(free_port());
    std::ofstream("stream.sdp") << "v=0\no=- 0 0 IN IP4 127.0.0.1\ns=-\nc=IN IP4 127.0.0.1\nt=0 0\n"
                                << "m=video " << port << " RTP/AVP 26\n";
    const bool can_bind = run("ffmpeg -h demuxer=sdp | grep localaddr").status == 0;  // From 5.0.
    Process receiver(ffmpeg + (can_bind ? "-localaddr 127.0.0.1" : "") +
                     " -protocol_whitelist file,rtp,udp -probesize 32 -fpsprobesize 0 -threads 1"
                     " -i stream.sdp -frames:v 1 -c copy -f mjpeg received.jpg");
    ASSERT_TRUE(eventually([&] { return is_listening(std::stoi(port)); }));
    const std::string encode = gst_launch + "videotestsrc num-buffers=1 ! video/x-raw," + caps +
                               " ! imagefreeze num-buffers=4 ! gpujpegenc " + settings;
    ASSERT_TRUE(succeeds(encode + " ! multifilesink location=sent.jpg"));
    ASSERT_TRUE(succeeds(encode + " ! rtpgpujpegpay ! udpsink host=127.0.0.1 port=" + port));
    ASSERT_TRUE(succeeded(receiver.wait()));
  }

  static void expect_ffmpeg_sends(const std::string& size, const std::string& options,
                                  const std::string& fields = "") {
    ASSERT_TRUE(succeeds(ffmpeg + "-f lavfi -i testsrc2=size=" + size +
                         " -frames:v 1 -threads 1 -pix_fmt yuvj420p -huffman default " + options +
                         " -f mjpeg sent.jpg"));
    const std::string port = std::to_string(free_port());
    Process receiver(gst_launch + "udpsrc address=127.0.0.1 port=" + port +
                     " ! 'application/x-rtp,media=video,encoding-name=JPEG,clock-rate=90000" +
                     fields +
                     "' ! rtpgpujpegdepay timeout=60000"
                     " ! filesink location=received.jpg buffer-mode=unbuffered");
    ASSERT_TRUE(eventually([&] { return is_listening(std::stoi(port)); }));
    ASSERT_TRUE(succeeds(ffmpeg + "-i sent.jpg -c copy -f rtp rtp://127.0.0.1:" + port));
    ASSERT_TRUE(
        eventually([] { return run("djpeg -outfile /dev/null received.jpg").status == 0; }));
    expect_same_pixels();
  }
};

TEST_F(WithFfmpeg, ItReceivesScaledTablesAndSplitIntervals) {
  expect_ffmpeg_receives("format=I420,width=320,height=240", "quality=37 restart-interval=40");
  expect_same_pixels();
}

TEST_F(WithFfmpeg, ItReceivesTablesInThePacketAnd422) {
  expect_ffmpeg_receives("format=YUY2,width=160,height=120", "quality=100");
  expect_same_pixels();
}

TEST_F(WithFfmpeg, ItSkipsTheSizeExtensionAndRoundsUp) {
  expect_ffmpeg_receives("format=I420,width=314,height=234", "");
  EXPECT_EQ(run("djpeg received.jpg | sed -n 2p").output, "320 240\n");
}

TEST_F(WithFfmpeg, ItSendsOneTable) { expect_ffmpeg_sends("320x240", ""); }

TEST_F(WithFfmpeg, ItSendsTwoTables) {
  expect_ffmpeg_sends("320x240", "-force_duplicated_matrix 1");
}

TEST_F(WithFfmpeg, ItSendsASizeThatWrapsRound) {
  expect_ffmpeg_sends("2100x30", "", ",x-dimensions=(string)\"2100,30\"");
}

}  // namespace
}  // namespace gpujpeg::test
