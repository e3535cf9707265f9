// The elements among GStreamer's own.
#include <gmock/gmock.h>

#include "support/harness.hpp"
#include "support/target.hpp"

namespace gpujpeg::element_tests {
namespace {

using testing::SizeIs;
using enum PixelFormat;

using InPipeline = ElementTest;

TEST_F(InPipeline, TheDefaultsCrossRtpUnchanged) {
  const auto direct = pictures_from(test_video(3) + enc() + "! " + dec());
  ASSERT_THAT(direct, SizeIs(3));
  EXPECT_EQ(direct[0].format, i420);
  EXPECT_EQ(pictures_from(test_video(3) + enc() + "! rtpjpegpay mtu=400 ! rtpjpegdepay ! " + dec()),
            direct);
}

TEST_F(InPipeline, JpegdecAgreesOnOurStreamAndOnJpegencs) {
  for (const std::string& encoder : {enc(), std::string("jpegenc ")}) {
    const std::string stream = test_video(2, ", format=I420") + encoder + "! ";
    const auto ours = pictures_from(stream + dec());
    EXPECT_THAT(ours, SizeIs(2));
    EXPECT_EQ(ours, pictures_from(stream + "jpegdec idct-method=islow")) << encoder;
  }
}

TEST_F(InPipeline, VideoconvertSeesTheColourThatWentIn) {
  constexpr int tolerance = 6;  // For videoconvert's 8-bit matrices. A wrong label costs over 10.
  for (const char* between : {"", ", colorimetry=bt709", ", colorimetry=bt601"}) {
    const auto shown = pictures_from(
        "videotestsrc num-buffers=1 pattern=solid-color foreground-color=0xff30c060 ! "
        "video/x-raw, format=NV12, width=16, height=16, colorimetry=bt709 ! " +
        enc() + "quality=100 ! " + dec() + "! video/x-raw, format=Y444" + between +
        " ! videoconvert ! video/x-raw, format=RGB");
    ASSERT_THAT(shown, SizeIs(1));
    EXPECT_NEAR(shown[0].pixels[0], 0x30, tolerance) << between;
    EXPECT_NEAR(shown[0].pixels[1], 0xc0, tolerance) << between;
    EXPECT_NEAR(shown[0].pixels[2], 0x60, tolerance) << between;
  }
}

TEST_F(InPipeline, TheDecoderSparesVideoconvertItsWork) {
  const Pipeline pipeline(test_video(1) + enc() + "! " + dec() +
                          "! videoconvert ! video/x-raw, format=BGRx");
  pipeline.play();
  EXPECT_EQ(field_of(gst_caps_get_structure(pipeline.caps_at("dec", "src").get(), 0), "format"),
            "BGRx");
}

TEST_F(InPipeline, VideocropLeavesItsWorkToTheEncoder) {
  if (!element_exists("videocrop")) GTEST_SKIP() << "No videocrop";
  for (const std::string format : {"I420", "NV12", "YUY2", "RGB"}) {
    const std::string cropped =
        test_video(2, ", format=" + format) + "videocrop left=6 top=4 right=8 ! ";
    EXPECT_EQ(pictures_from(cropped + enc() + "! " + dec()),
              pictures_from(cropped + "identity drop-allocation=true ! " + enc() + "! " + dec()))
        << format;
  }
}

TEST_F(InPipeline, ASinkThatTakesAnythingGetsSystemMemory) {
  for (const char* between : {"", "! videoconvert", "! queue", "! videoscale"}) {
    const Pipeline pipeline(test_video(1) + enc() + "! " + dec() + between);
    pipeline.play();
    EXPECT_FALSE(has_cuda_feature(pipeline.caps_at("dec", "src"))) << between;
  }
}

TEST_F(InPipeline, AFlushingSeekRestartsFromItsPosition) {
  const Pipeline pipeline(test_video(-1) + enc() + "! " + dec());
  pipeline.seek(1.0, 2000 * GST_MSECOND, 2250 * GST_MSECOND);
  pipeline.play();
  EXPECT_THAT(pipeline.times(),
              testing::ElementsAre(2000 * GST_MSECOND, 2100 * GST_MSECOND, 2200 * GST_MSECOND));
}

TEST_F(InPipeline, EveryRestartGivesTheSamePictures) {
  const std::string line = test_video(2) + enc() + "! queue ! " + dec();
  const auto expected = pictures_from(line);
  ASSERT_THAT(expected, SizeIs(2));
  const Pipeline pipeline(line);
  for (const GstState rest : {GST_STATE_NULL, GST_STATE_READY, GST_STATE_NULL, GST_STATE_READY}) {
    pipeline.play();
    EXPECT_EQ(pipeline.pictures(), expected);
    ASSERT_TRUE(pipeline.change_state(rest));
  }
}

}  // namespace
}  // namespace gpujpeg::element_tests
