// gpujpegenc on interlaced video, and on alpha.
#include <gmock/gmock.h>

#include "gst/common/fields_query.hpp"
#include "support/harness.hpp"
#include "support/jpeg.hpp"
#include "support/target.hpp"

namespace gpujpeg::element_tests {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using enum PixelFormat;

using Interlaced = ElementTest;

const std::string interleaved = ", interlace-mode=interleaved";
const std::string top_first = interleaved + ", field-order=top-field-first";
const std::string bottom_first = interleaved + ", field-order=bottom-field-first";

Bytes through(Harness& encoder, const Picture& frame, guint flags = 0) {
  Owned<GstBuffer> buffer = to_interlaced_buffer(frame);
  GST_BUFFER_FLAG_SET(buffer.get(), flags);
  return bytes_of(encoder.process(std::move(buffer)).get());
}

TEST_F(Interlaced, EachFieldOfEveryFormatIsAJpeg) {
  Harness encoder(enc() + "fields=on subsampling=420", noise(i420).caps());
  for (const PixelFormat format : {i420, nv12, p010, y42b, uyvy, y444, y41b, gray8, bgrx}) {
    for (const int height : {2, 21, 22, 23, 24}) {
      SCOPED_TRACE(name_of(format) + " " + std::to_string(height));
      const Picture frame = noise(format, 1, 38, height);
      for (const bool is_top_first : {true, false}) {
        encoder.set_input_caps(frame.caps() + (is_top_first ? top_first : bottom_first));
        EXPECT_EQ(through(encoder, frame), encoded_fields(frame, is_top_first));
        EXPECT_EQ(encoder.output("height"), std::to_string(height));
        EXPECT_EQ(encoder.output("field-order"),
                  is_top_first ? "top-field-first" : "bottom-field-first");
      }
    }
  }
}

TEST_F(Interlaced, FramesStayWholeUnlessFieldsAreAskedFor) {
  const Picture frame = noise(i420);
  Harness encoder(enc(), frame.caps() + top_first);
  EXPECT_EQ(through(encoder, frame), encoded(frame));

  const GstPadProbeCallback answer = [](GstPad*, GstPadProbeInfo* info, gpointer) {
    return plugin::is_fields_query(GST_PAD_PROBE_INFO_QUERY(info)) ? GST_PAD_PROBE_HANDLED
                                                                   : GST_PAD_PROBE_OK;
  };
  gst_pad_add_probe(encoder.raw()->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, answer, nullptr,
                    nullptr);
  encoder.set_output_caps("image/jpeg");
  EXPECT_EQ(through(encoder, frame), encoded_fields(frame, true));
  encoder.set("fields", "off");
  EXPECT_EQ(through(encoder, frame), encoded(frame));

  encoder.set("fields", "on");
  encoder.set_input_caps(frame.caps());
  EXPECT_EQ(encoder.encode(frame), encoded(frame));
  const Picture line = noise(i420, 1, 38, 1);
  encoder.set_input_caps(line.caps() + top_first);
  EXPECT_EQ(through(encoder, line), encoded(line));
}

TEST_F(Interlaced, FlagsSayWhatTheCapsLeaveOpen) {
  constexpr guint interlaced = GST_VIDEO_BUFFER_FLAG_INTERLACED, tff = GST_VIDEO_BUFFER_FLAG_TFF;
  const Picture frame = noise(i420);
  Harness encoder(enc() + "fields=on", frame.caps() + interleaved);
  const auto encode = [&](guint flags) { return through(encoder, frame, flags); };
  EXPECT_EQ(encode(tff), encoded_fields(frame, true));
  EXPECT_EQ(encode(0), encoded_fields(frame, false));
  encoder.set_input_caps(frame.caps() + ", interlace-mode=mixed");
  EXPECT_EQ(encode(interlaced | tff), encoded_fields(frame, true));
  EXPECT_EQ(encode(tff), encoded(frame));
  EXPECT_EQ(encode(interlaced), encoded_fields(frame, false));
}

TEST_F(Interlaced, ACropKeepsEachRowInItsField) {
  const Picture frame = noise(i420, 1, 32, 32);
  const Picture top = field_of(frame, 0);
  const Picture bottom = field_of(frame, 1);
  Harness encoder(enc() + "fields=on", frame.caps() + top_first);
  Harness plain(enc(), top.caps());
  for (guint y = 0; y < 6; ++y) {
    const auto part_of = [&](const Picture& field) {
      return bytes_of(plain.process(cropped(to_buffer(field), 4, y / 2, 16, 12)).get());
    };
    EXPECT_EQ(bytes_of(encoder.process(cropped(to_buffer(frame), 4, y, 16, 24)).get()),
              joined({as_field(part_of(top), true), as_field(part_of(bottom), false)}))
        << y;
  }
}

TEST_F(Interlaced, ABudgetCoversBothFieldsHoweverManyAreInFlight) {
  const auto encode = [](const std::string& properties) {
    const Pipeline pipeline(test_video(12, ", format=I420" + top_first) + enc() +
                            "fields=on quality=100 max-frame-size=2400 " + properties);
    pipeline.play();
    return pipeline.buffers();
  };
  const std::vector<Bytes> frames = encode("");
  ASSERT_EQ(frames.size(), 12);
  for (const Bytes& frame : frames) {
    EXPECT_LE(frame.size(), 2400);
    EXPECT_GT(frame.size(), 2100);
  }
  EXPECT_EQ(encode("max-in-flight=4"), frames);

  const Picture frame = noise(i420);
  Harness encoder(enc() + "fields=on max-frame-size=1000", frame.caps() + top_first);
  EXPECT_EQ(encoder.push(to_interlaced_buffer(frame)), GST_FLOW_ERROR);
  EXPECT_THAT(encoder.errors(), ElementsAre(HasSubstr("two fields")));
}

TEST_F(Interlaced, AlphaIsKeptOnRequestWhereThereIsAny) {
  const Picture frame = noise(rgba);
  Harness encoder(enc(), frame.caps());
  EXPECT_EQ(encoder.encode(frame), encoded(frame));
  encoder.set("alpha", "true");
  EXPECT_EQ(encoder.encode(frame), encoded(frame, {.alpha = true}));

  const Picture opaque = noise(rgbx);
  encoder.set_input_caps(opaque.caps());
  EXPECT_EQ(encoder.encode(opaque), encoded(opaque));
}

}  // namespace
}  // namespace gpujpeg::element_tests
