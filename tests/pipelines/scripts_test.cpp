// pipelines/demo, and the command lines of all the scripts. Streams are short enough for a
// socket buffer to hold them, so a busy machine loses nothing.
#include <array>

#include "chart.hpp"
#include "shell.hpp"

namespace gpujpeg::test {
namespace {

class Scripts : public ShellTest {
 protected:
  static Bytes read_png(const std::string& name) {
    EXPECT_TRUE(succeeds("ffmpeg -i " + name + " -pix_fmt rgb24 -f rawvideo picture.rgb"));
    return read_file("picture.rgb");
  }
};

TEST_F(Scripts, DemoStreams1080pAndReportsIt) {
  const Outcome demo = run(scripts + "demo --backend cpu --frames 3 --fps 10 --output out.png");
  ASSERT_TRUE(succeeded(demo));
  EXPECT_TRUE(says(demo, "cpu encoder, cpu decoder"));
  EXPECT_TRUE(says(demo, "3 sent, 3 received"));
  EXPECT_GT(figure(demo.output, "Bitrate:"), 0);
  EXPECT_GT(figure(demo.output, "Latency:"), 0);
  EXPECT_GT(figure(demo.output, "PSNR:"), 35);
  EXPECT_LT(figure(demo.output, "PSNR:"), 60);
  EXPECT_EQ(read_png("out.png").size(), 1920U * 1080 * 3);
}

TEST_F(Scripts, DemoStreams4K) {
  const Outcome demo = run(scripts + "demo --size 4K --quality 50 --frames 2 --output out.png");
  ASSERT_TRUE(succeeded(demo));
  EXPECT_TRUE(says(demo, "2 sent, 2 received"));
  EXPECT_EQ(read_png("out.png").size(), 3840U * 2160 * 3);
}

TEST_F(Scripts, DemoSavesRowsOfAnyLengthOrSaysWhyNot) {
  const std::string demo = scripts + "demo --size 322x240 --frames 2 --output ";
  ASSERT_TRUE(succeeds(demo + "out.png"));
  EXPECT_EQ(read_png("out.png").size(), 322U * 240 * 3);
  const Outcome refused = run(demo + "nowhere/out.png");
  EXPECT_EQ(refused.status, 1);
  EXPECT_TRUE(says(refused, "cannot write nowhere/out.png: No such file or directory"));
}

TEST_F(Scripts, DemoPsnrFollowsQuality) {
  const std::string demo = scripts + "demo --size 320x240 --frames 2 --output out.png --quality ";
  EXPECT_GT(figure(run(demo + "95").output, "PSNR:"),
            figure(run(demo + "20").output, "PSNR:") + 10);
}

TEST_F(Scripts, DemoPlaysAFileToItsEnd) {
  write_chart("a chart.mkv", "-c:v png");
  const Outcome demo =
      run(scripts + "demo --source 'a chart.mkv' --fps 10 --output out.png --size " + chart_size);
  ASSERT_TRUE(succeeded(demo));
  EXPECT_TRUE(says(demo, "6 sent, 6 received"));
  const Bytes picture = read_png("out.png");
  ASSERT_EQ(picture.size(), rgb_chart().size());
  EXPECT_LE(chart_error(picture), 6);
}

TEST_F(Scripts, DemoNamesASourceThatIsNotVideo) {
  const Outcome demo = run(scripts + "demo --source \"$GPUJPEG_SOURCE_DIR\"/meson.build");
  EXPECT_EQ(demo.status, 1);
  EXPECT_TRUE(says(demo, "text file"));
}

TEST_F(Scripts, FileNamesMayHoldQuotesAndBackslashes) {
  write_chart("chart.png", "-frames:v 1");
  std::filesystem::rename("chart.png", R"(a\b "c d.png)");
  ASSERT_TRUE(succeeds(
      scripts + R"(record --size 64x48 --frames 1 --source 'a\b "c d.png' '"it'\''s \ a"')"));
  EXPECT_FALSE(read_file(R"("it's \ a")").empty());
}

TEST_F(Scripts, SendReplacesItsOwnSdpFile) {
  write_file("old.sdp", {'v', '=', '0'});
  ASSERT_TRUE(succeeds(scripts + "send --sdp old.sdp --size 64x48 --frames 1 127.0.0.1 --port " +
                       std::to_string(free_port())));
  EXPECT_TRUE(says(run("cat old.sdp"), "m=video"));
}

TEST_F(Scripts, ARecordingOfNoFrameMayBeMadeAgain) {
  Process receive(scripts +
                  "receive --address 127.0.0.1 --sink fakesink --record film.mkv --port " +
                  std::to_string(free_port()));
  ASSERT_TRUE(eventually([&] { return figure(receive.output(), "frames/s, ") >= 0; }));
  receive.interrupt();
  EXPECT_TRUE(succeeded(receive.wait()));
  EXPECT_EQ(read_file("film.mkv"), Bytes{});
}

TEST_F(Scripts, DamageThatCameInWholePacketsCountsAsConcealed) {
  ASSERT_TRUE(
      succeeds("gst-launch-1.0 videotestsrc num-buffers=1 pattern=snow ! gpujpegenc backend=cpu"
               " ! filesink location=cut0.jpg && truncate --size 3000 cut0.jpg"));
  const Outcome outcome =
      run("\"$GPUJPEG_BUILD_DIR\"/pipelines/gpujpeg-launch imagesequencesrc location=cut%d.jpg"
          " num-buffers=1 ! rtpgpujpegpay"
          " ! rtpgpujpegdepay name=depayloader ! gpujpegdec name=decoder backend=cpu ! fakesink");
  EXPECT_TRUE(says(outcome, "0.00 % of packets lost, 1 frames concealed"));
}

TEST_F(Scripts, EachHasHelp) {
  for (const std::string name :
       {"demo", "embed", "receive", "record", "send", "serve", "transcode", "webcam"}) {
    const Outcome help = run(scripts + name + " --help");
    EXPECT_EQ(help.status, 0);
    EXPECT_TRUE(says(help, "Usage: pipelines/" + name));
  }
}

TEST_F(Scripts, MistakesAreNamed) {
  write_file("kept.mkv", {1});
  const std::vector<std::array<const char*, 2>> mistakes{
      {"demo --size huge", "--size must be"},
      {"demo --quality=101", "--quality must be a whole number from 0 to 100"},
      {"demo --source absent.mp4", "cannot read the file or camera absent.mp4"},
      {"demo --fps", "--fps needs a value"},
      {"send", "name one host"},
      {"send --backend gpu 127.0.0.1", "auto, cuda or cpu"},
      {"receive --quality 5", "unknown option --quality"},
      {"send --bitrate 5M 127.0.0.1", "--bitrate must be a whole number"},
      {"send --fec --port 65534 127.0.0.1", "--port must be a whole number from 1 to 65531"},
      {"send --interface lo 127.0.0.1", "not a multicast group"},
      {"send --ttl 0 --interface absent0 239.255.0.1", "no network interface absent0"},
      {"receive --address 127.0.0.1 --record kept.mkv", "kept.mkv exists already"},
      {"send --sdp kept.mkv --frames 1 127.0.0.1", "is not an SDP file"},
      {"record kept.mkv", "kept.mkv exists already"},
      {"transcode kept.mkv kept.mkv", "kept.mkv exists already"},
      {"transcode absent.mp4 out.mkv", "cannot read the file absent.mp4"},
      {"webcam --source absent", "cannot read the file or camera absent"},
  };
  for (const auto& [command, message] : mistakes) {
    const Outcome outcome = run(scripts + command);
    EXPECT_EQ(outcome.status, 2) << command;
    EXPECT_TRUE(says(outcome, message));
  }
  EXPECT_EQ(read_file("kept.mkv"), Bytes{1});
}

}  // namespace
}  // namespace gpujpeg::test
