// Other programs show what we encode in the right colours, and we decode what they encode.
#include <fstream>

#include "chart.hpp"
#include "shell.hpp"

namespace gpujpeg::test {
namespace {

const std::string to_rgb_file =
    " ! video/x-raw,format=RGB ! filesink location=shown.rgb buffer-mode=unbuffered";
const std::string ffmpeg_to_rgb_file =
    " -sws_flags accurate_rnd+full_chroma_int -pix_fmt rgb24 -f rawvideo shown.rgb";

constexpr int rtp_frames = 3;

// The input's rounding, our conversion's and the viewer's add up to this. A wrong range or matrix
// costs 16 levels or more.
constexpr int tolerance = 4;

/// djpeg's pixels, without the header of its PPM file.
std::string djpeg(const std::string& from, const std::string& to) {
  return "djpeg -dct int " + from + " | tail -c " + std::to_string(chart_bytes) + " >" + to;
}

/// The rest of a command that sends its one raw frame several times.
std::string send_through(const std::string& encoder, int port) {
  return " ! imagefreeze num-buffers=" + std::to_string(rtp_frames) + " ! " + encoder +
         " ! rtpjpegpay ! udpsink host=127.0.0.1 port=" + std::to_string(port);
}

/// Runs `sender`, which is given the port, while `decoder` writes what arrives to shown.rgb.
void receive_rtp(const std::string& decoder, const std::function<std::string(int)>& sender) {
  const int port = free_port();
  Process receiver(gst_launch + "udpsrc address=127.0.0.1 port=" + std::to_string(port) +
                   " ! application/x-rtp,media=video,encoding-name=JPEG,clock-rate=90000"
                   " ! rtpjpegdepay ! " +
                   decoder + to_rgb_file);
  ASSERT_TRUE(eventually([&] { return is_listening(port); })) << receiver.wait().output;
  ASSERT_TRUE(succeeds(sender(port)));
  ASSERT_TRUE(eventually([] { return read_file("shown.rgb").size() >= rtp_frames * chart_bytes; }))
      << receiver.wait().output;
}

struct Input {
  const char* name;
  const char* format;  ///< As properties of rawvideoparse.
  Bytes (*draw)();
};

void PrintTo(const Input& input, std::ostream* out) { *out << input.name; }

const Input bt709_420{"Bt709I420", "format=i420 colorimetry=bt709",
                      [] { return yuv_chart(0.2126, 0.0722, true); }};
const Input bt601_422{"Bt601Y42B", "format=y42b colorimetry=bt601",
                      [] { return yuv_chart(0.299, 0.114, false); }};
const Input rgb{"Rgb", "format=rgb", rgb_chart};

/// The start of a command that plays the chart.
std::string chart(const Input& input) {
  write_file("chart.raw", input.draw());
  return gst_launch + "filesrc location=chart.raw ! rawvideoparse " + input.format +
         " width=" + std::to_string(chart_width) + " height=" + std::to_string(chart_height);
}

class OurStream : public ShellTest, public testing::WithParamInterface<Input> {
 protected:
  static void expect_shown_from_file(const std::string& viewer) {
    ASSERT_TRUE(succeeds(chart(GetParam()) + " ! gpujpegenc ! filesink location=ours.jpg"));
    ASSERT_TRUE(succeeds(viewer));
    expect_chart(1);
  }

  static void expect_chart(int frames) {
    const Bytes shown = read_file("shown.rgb");
    ASSERT_EQ(shown.size(), frames * chart_bytes);
    EXPECT_LE(chart_error(shown), tolerance);
  }
};

TEST_P(OurStream, LooksRightInDjpeg) { expect_shown_from_file(djpeg("ours.jpg", "shown.rgb")); }

TEST_P(OurStream, LooksRightInJpegdec) {
  expect_shown_from_file(gst_launch + "filesrc location=ours.jpg ! jpegdec ! videoconvert" +
                         to_rgb_file);
}

TEST_P(OurStream, LooksRightInFfmpeg) {
  expect_shown_from_file(ffmpeg + "-i ours.jpg" + ffmpeg_to_rgb_file);
}

TEST_P(OurStream, LooksRightInJpegdecOverRtp) {
  receive_rtp("jpegdec ! videoconvert",
              [](int port) { return chart(GetParam()) + send_through("gpujpegenc", port); });
  expect_chart(rtp_frames);
}

TEST_P(OurStream, LooksRightInFfmpegOverRtp) {
  const int port = free_port();
  std::ofstream("stream.sdp") << "v=0\no=- 0 0 IN IP4 127.0.0.1\ns=-\nc=IN IP4 127.0.0.1\nt=0 0\n"
                              << "m=video " << port << " RTP/AVP 26\n";
  const bool can_bind = run("ffmpeg -h demuxer=sdp | grep localaddr").status == 0;  // From 5.0.
  Process receiver(ffmpeg + (can_bind ? "-localaddr 127.0.0.1" : "") +
                   " -protocol_whitelist file,rtp,udp -probesize 32 -fpsprobesize 0 -threads 1"
                   " -i stream.sdp -frames:v 1" +
                   ffmpeg_to_rgb_file);
  ASSERT_TRUE(eventually([&] { return is_listening(port); })) << receiver.wait().output;
  ASSERT_TRUE(succeeds(chart(GetParam()) + send_through("gpujpegenc", port)));
  ASSERT_TRUE(succeeded(receiver.wait()));
  expect_chart(1);
}

INSTANTIATE_TEST_SUITE_P(From, OurStream, testing::Values(bt709_420, bt601_422, rgb),
                         testing::PrintToStringParamName());

using Passthrough = ShellTest;

// Also shows that the chart tells right colours from wrong.
TEST_F(Passthrough, LeavesVideoLevelsForViewersToMisread) {
  ASSERT_TRUE(succeeds(chart(bt709_420) +
                       " ! gpujpegenc color-mode=passthrough ! filesink location=ours.jpg"));
  ASSERT_TRUE(succeeds(djpeg("ours.jpg", "shown.rgb")));
  EXPECT_GE(chart_error(read_file("shown.rgb")), 20);
}

/// Others encode a busy picture to theirs.jpg, and we must give djpeg's pixels for it.
class TheirStream : public ShellTest {
 protected:
  static std::string pattern(const std::string& format) {
    return gst_launch + "videotestsrc num-buffers=1 ! video/x-raw,format=" + format +
           ",width=" + std::to_string(chart_width) + ",height=" + std::to_string(chart_height) +
           ",framerate=25/1";
  }

  static std::string ffmpeg_encoder(const std::string& options) {
    return ffmpeg + "-f lavfi -i testsrc2=size=" + std::to_string(chart_width) + "x" +
           std::to_string(chart_height) + " -frames:v 1 -threads 1 -pix_fmt yuvj420p " + options +
           " -f mjpeg theirs.jpg";
  }

  static void expect_djpegs_pixels(int frames) {
    ASSERT_TRUE(succeeds(djpeg("theirs.jpg", "expected.rgb")));
    const Bytes frame = read_file("expected.rgb");
    Bytes expected;
    for (int i = 0; i < frames; ++i) expected.insert(expected.end(), frame.begin(), frame.end());
    ASSERT_EQ(expected.size(), frames * chart_bytes);
    EXPECT_TRUE(read_file("shown.rgb") == expected);
  }

  static void expect_file_decodes() {
    ASSERT_TRUE(succeeds(gst_launch + "filesrc location=theirs.jpg ! jpegparse ! gpujpegdec" +
                         to_rgb_file));
    expect_djpegs_pixels(1);
  }
};

TEST_F(TheirStream, JpegencFilesDecode) {
  for (const char* format : {"I420", "YUY2", "Y444"}) {
    SCOPED_TRACE(format);
    ASSERT_TRUE(succeeds(pattern(format) + " ! jpegenc ! filesink location=theirs.jpg"));
    expect_file_decodes();
  }
}

TEST_F(TheirStream, JpegencOverRtpDecodes) {
  ASSERT_TRUE(succeeds(pattern("I420") + " ! jpegenc ! filesink location=theirs.jpg"));
  receive_rtp("gpujpegdec",
              [](int port) { return pattern("I420") + send_through("jpegenc", port); });
  expect_djpegs_pixels(rtp_frames);
}

TEST_F(TheirStream, FfmpegFileWithOptimalHuffmanTablesDecodes) {
  ASSERT_TRUE(succeeds(ffmpeg_encoder("-huffman optimal")));
  expect_file_decodes();
}

TEST_F(TheirStream, FfmpegOverRtpDecodes) {
  ASSERT_TRUE(succeeds(ffmpeg_encoder("-huffman default -force_duplicated_matrix 1")));
  receive_rtp("gpujpegdec", [](int port) {
    return ffmpeg + "-loop 1 -i theirs.jpg -c copy -frames:v " + std::to_string(rtp_frames) +
           " -f rtp rtp://127.0.0.1:" + std::to_string(port);
  });
  expect_djpegs_pixels(rtp_frames);
}

}  // namespace
}  // namespace gpujpeg::test
