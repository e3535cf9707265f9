// The scale property of gpujpegdec.
#include <gmock/gmock.h>

#include "support/camera.hpp"

namespace gpujpeg::element_tests {
namespace {

using enum PixelFormat;

using Scale = CameraTest;

Picture scaled(const Bytes& jpeg, int denominator, PixelFormat format = i420) {
  return decoded(jpeg, format, {}, denominator);
}

TEST_F(Scale, ChangesWhilePlaying) {
  const Bytes odd = jpeg_of(i420, 1, 77, 43);
  for (const PixelFormat format : {i420, nv12, bgrx}) {
    Harness decoder(dec(), "image/jpeg", "video/x-raw, format=" + name_of(format));
    for (const int denominator : {1, 4, 4, 2, 8, 1}) {
      decoder.set("scale", "1/" + std::to_string(denominator));
      EXPECT_EQ(decoder.decode(odd), scaled(odd, denominator, format)) << denominator;
    }
    EXPECT_THAT(decoder.warnings(), testing::IsEmpty());
  }
}

TEST_F(Scale, FramesInFlightKeepTheirs) {
  Harness decoder(dec() + "max-in-flight=4", whole_frames);
  for (const char* scale : {"1/1", "1/1", "1/2", "1/2", "1/4"}) {
    decoder.set("scale", scale);
    ASSERT_EQ(decoder.push(to_buffer(jpeg)), GST_FLOW_OK);
  }
  decoder.push_event(gst_event_new_eos());
  for (const int denominator : {1, 1, 2, 2, 4})
    EXPECT_EQ(bytes_of(decoder.wait_for_output().get()),
              bytes_of(to_buffer(scaled(jpeg, denominator)).get()));
}

TEST_F(Scale, DownstreamsSizeIsTheScaledOne) {
  const Pipeline pipeline(
      "videotestsrc num-buffers=2 ! video/x-raw, width=64, height=48 ! jpegenc ! " + dec() +
      "scale=1/4 ! video/x-raw, width=16, height=12");
  pipeline.play();
  EXPECT_EQ(pipeline.pictures().size(), 2U);
}

TEST_F(Scale, DamageIsConcealedFromTheScaledPictureBefore) {
  Harness decoder(dec() + "scale=1/2", whole_frames);
  decoder.decode(other_jpeg);
  EXPECT_EQ(concealed(decoder, two_bands),
            with_rows(scaled(jpeg, 2), scaled(other_jpeg, 2), 16, 8));
}

TEST_F(Scale, ADamagedFrameIsConcealedRightAfterAChange) {
  Harness decoder(dec(), whole_frames);
  for (int frame = 0; frame < 3; ++frame) decoder.decode(jpeg);
  decoder.set("scale", "1/2");
  EXPECT_EQ(concealed(decoder, two_bands).height, 24);
}

TEST_F(Scale, BothFieldsGetTheirLastRowOfChroma) {
  for (const char* format : {"I420", "NV12"}) {
    const Pipeline pipeline(
        "videotestsrc num-buffers=1 pattern=white ! video/x-raw, format=I420, width=64, height=56, "
        "interlace-mode=interleaved, field-order=top-field-first ! " +
        enc() + "fields=on ! " + dec() + "scale=1/4 ! video/x-raw, format=" + format +
        " ! videoconvert ! video/x-raw, format=RGB");
    pipeline.play();
    EXPECT_THAT(bytes_of(to_buffer(pipeline.pictures().at(0)).get()),
                testing::Each(testing::Gt(250)));
  }
}

TEST_F(Scale, FieldsAreScaledEachByItself) {
  for (const int height : {96, 92}) {
    Harness decoder(dec() + "scale=1/4", "image/jpeg, width=32, height=" + std::to_string(height));
    EXPECT_EQ(decoder.decode(joined({jpeg, other_jpeg})),
              woven(scaled(jpeg, 4), scaled(other_jpeg, 4), height / 4));
    EXPECT_EQ(decoder.output("interlace-mode"), "interleaved");
  }
}

TEST_F(Scale, AJpegOfBothFieldsComesOutProgressive) {
  Harness decoder(
      dec() + "scale=1/2",
      "image/jpeg, width=32, height=48, interlace-mode=interleaved, field-order=top-field-first");
  EXPECT_EQ(decoder.decode(jpeg), scaled(jpeg, 2));
  EXPECT_EQ(decoder.output("interlace-mode"), "progressive");
}

}  // namespace
}  // namespace gpujpeg::element_tests
