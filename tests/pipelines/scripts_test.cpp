// pipelines/demo, send and receive, run as a user runs them. Streams are short enough for a
// socket buffer to hold them, so a busy machine loses nothing.
#include <array>

#include "chart.hpp"
#include "shell.hpp"

namespace gpujpeg::test {
namespace {

const std::string scripts = "exec \"$GPUJPEG_SOURCE_DIR\"/pipelines/";

/// The number that follows `label`.
double figure(const std::string& output, const std::string& label) {
  const std::size_t at = output.find(label);
  return at == std::string::npos ? -1 : std::stod(output.substr(at + label.size()));
}

testing::AssertionResult says(const Outcome& outcome, const std::string& text) {
  if (outcome.output.find(text) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "'" << text << "' is not in:\n" << outcome.output;
}

class Scripts : public ShellTest {
 protected:
  /// `options` and the name's extension choose the kind of file.
  static void write_chart(const std::string& name, const std::string& options = "") {
    write_file("chart.rgb", rgb_chart());
    ASSERT_TRUE(succeeds("ffmpeg -stream_loop 5 -f rawvideo -pix_fmt rgb24 -r 10 -s " + chart_size +
                         " -i chart.rgb " + options + " '" + name + "'"));
  }

  static Bytes read_png(const std::string& name) {
    EXPECT_TRUE(succeeds("ffmpeg -i " + name + " -pix_fmt rgb24 -f rawvideo picture.rgb"));
    return read_file("picture.rgb");
  }

  /// Sends `frames` frames, and returns the RGB that `receive` gave for them.
  static Bytes cross(const std::string& size, std::size_t frame_bytes, int frames,
                     const std::string& send_options) {
    const int port = free_port();
    const std::string shared = " --size " + size + " --port " + std::to_string(port);
    Process receiver(scripts + "receive --address 127.0.0.1" + shared +
                     " --sink 'video/x-raw,format=RGB ! filesink location=received.rgb"
                     " buffer-mode=unbuffered'");
    EXPECT_TRUE(eventually([&] { return is_listening(port); }));
    EXPECT_TRUE(succeeds(scripts + "send 127.0.0.1 --fps 10 --frames " + std::to_string(frames) +
                         shared + " " + send_options));
    EXPECT_TRUE(eventually([&] {
      std::error_code missing;
      return std::filesystem::file_size("received.rgb", missing) >= frames * frame_bytes &&
             !missing;
    }));
    receiver.interrupt();
    EXPECT_TRUE(succeeded(receiver.wait()));
    Bytes received = read_file("received.rgb");
    EXPECT_EQ(received.size(), frames * frame_bytes);
    return received;
  }

  static inline const std::string chart_size =
      std::to_string(chart_width) + "x" + std::to_string(chart_height);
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

TEST_F(Scripts, APictureCrossesInItsColours) {
  write_chart("chart.png", "-frames:v 1");
  EXPECT_LE(chart_error(cross(chart_size, rgb_chart().size(), 4, "--source chart.png")), 4);
}

TEST_F(Scripts, TheTestPatternCrossesIn4K) {
  constexpr std::size_t row_bytes = 3840 * 3;
  constexpr std::size_t frame_bytes = row_bytes * 2160;
  const Bytes frames = cross("4K", frame_bytes, 2, "--quality 50");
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

TEST_F(Scripts, ReceiveNeedsADisplayOrASink) {
  const Outcome receive =
      run("unset DISPLAY WAYLAND_DISPLAY; " + scripts + "receive --address 127.0.0.1");
  EXPECT_EQ(receive.status, 2);
  EXPECT_TRUE(says(receive, "no display"));
}

TEST_F(Scripts, EachHasHelp) {
  for (const std::string name : {"demo", "send", "receive"}) {
    const Outcome help = run(scripts + name + " --help");
    EXPECT_EQ(help.status, 0);
    EXPECT_TRUE(says(help, "Usage: pipelines/" + name));
  }
}

TEST_F(Scripts, MistakesAreNamed) {
  const std::array<std::array<const char*, 2>, 8> mistakes{{
      {"demo --size 100x100", "multiples of 8"},
      {"demo --size huge", "--size must be"},
      {"demo --quality=101", "--quality must be a whole number from 0 to 100"},
      {"demo --source absent.mp4", "cannot read the file or camera absent.mp4"},
      {"demo --fps", "--fps needs a value"},
      {"send", "name one host"},
      {"send --backend gpu 127.0.0.1", "auto, cuda or cpu"},
      {"receive --quality 5", "unknown option --quality"},
  }};
  for (const auto& [command, message] : mistakes) {
    const Outcome outcome = run(scripts + command);
    EXPECT_EQ(outcome.status, 2) << command;
    EXPECT_TRUE(says(outcome, message));
  }
}

}  // namespace
}  // namespace gpujpeg::test
