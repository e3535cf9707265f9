// What survives from the encoder to the decoder, when the receiver has nothing but the packets.
#include <gmock/gmock.h>

#include "tests/gst/support/jpeg.hpp"
#include "tests/gst/support/rtp.hpp"

namespace gpujpeg::element_tests {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using enum PixelFormat;

constexpr guint interlaced = GST_VIDEO_BUFFER_FLAG_INTERLACED, tff = GST_VIDEO_BUFFER_FLAG_TFF,
                rff = GST_VIDEO_BUFFER_FLAG_RFF;
const std::string top_first = ", interlace-mode=interleaved, field-order=top-field-first";

/// The four elements, with only bytes between the two halves.
class Crossing {
 public:
  Crossing(const std::string& caps, const std::string& encoding, const std::string& paying = "")
      : is_interlaced_(caps.find("interlace-mode") != std::string::npos),
        encoder_(enc() + encoding, caps),
        payloader_("rtpgpujpegpay " + paying, "image/jpeg") {}

  Packets send(Owned<GstBuffer> frame) {
    frame->pts = frames_++ * 40 * GST_MSECOND;
    Owned<GstBuffer> jpeg = encoder_.process(std::move(frame));
    payloader_.set_input_caps(Owned<gchar>(gst_caps_to_string(encoder_.output_caps().get())).get());
    require(payloader_.push(std::move(jpeg)) == GST_FLOW_OK, "sending a frame");
    Packets packets;
    while (const Owned<GstBuffer> packet = payloader_.pull())
      packets.push_back(to_buffer(bytes_of(packet.get())));
    return packets;
  }

  Owned<GstBuffer> receive(Packets packets, const std::set<std::size_t>& lost = {}) {
    // Only the last packet may end the wait for those that are lost.
    depayloader_.set("timeout", "60000");
    Packets last;
    std::size_t end = packets.size();
    while (lost.contains(end - 1)) --end;
    last.push_back(std::move(packets[end - 1]));
    packets.resize(end - 1);
    deliver(std::move(packets), depayloader_, lost);
    depayloader_.set("timeout", "1");
    deliver(std::move(last), depayloader_);
    Owned<GstBuffer> jpeg = depayloader_.wait_for_output();
    decoder.set_input_caps(
        Owned<gchar>(gst_caps_to_string(depayloader_.output_caps().get())).get());
    return decoder.process(std::move(jpeg));
  }

  Picture cross(const Picture& frame, const std::set<std::size_t>& lost = {}) {
    const Owned<GstBuffer> received =
        receive(send(is_interlaced_ ? to_interlaced_buffer(frame) : to_buffer(frame)), lost);
    EXPECT_EQ(GST_BUFFER_FLAG_IS_SET(received.get(), GST_BUFFER_FLAG_CORRUPTED), !lost.empty());
    return read_picture(received.get(), decoder.output_caps().get());
  }

  Harness decoder{dec(), whole_frames};

 private:
  bool is_interlaced_;
  Harness encoder_;
  Harness payloader_;
  Harness depayloader_{"rtpgpujpegdepay reorder-time=0", bare_rtp};
  int frames_ = 0;
};

Picture through_jpeg(const Picture& picture, const EncodeSettings& settings = {}) {
  return decoded(encoded(picture, settings), picture.format);
}

/// The indices of one field's packets.
std::set<std::size_t> packets_of_field(const Packets& packets, bool is_second) {
  std::set<std::size_t> indices;
  for (std::size_t index = 0, ends = 0; index < packets.size(); ++index) {
    if ((ends == 1) == is_second) indices.insert(index);
    ends += bytes_of(packets[index].get()).at(1) >> 7;
  }
  return indices;
}

TEST_F(Rtp, BroadcastFormatsKeepTheirLabels) {
  const struct {
    int height;
    std::string rate, aspect, order;
  } formats[] = {{1080, "30000/1001", "1/1", "top-field-first"},
                 {576, "25/1", "16/11", "top-field-first"},
                 {486, "30000/1001", "10/11", "bottom-field-first"}};
  for (const auto& [height, rate, aspect, order] : formats) {
    const Picture frame = noise(i420, 1, 16, height);
    const Owned<gchar> format(g_strdup_printf(
        ", framerate=%s, pixel-aspect-ratio=%s, interlace-mode=interleaved, field-order=%s",
        rate.c_str(), aspect.c_str(), order.c_str()));
    for (const std::string fields : {"on", "auto"}) {
      Crossing crossing(frame.caps() + format.get(), "fields=" + fields);
      EXPECT_EQ(crossing.cross(frame), fields == "on"
                                           ? woven(through_jpeg(field_of(frame, 0)),
                                                   through_jpeg(field_of(frame, 1)), height)
                                           : through_jpeg(frame));
      EXPECT_EQ(crossing.decoder.output("framerate"), rate);
      EXPECT_EQ(crossing.decoder.output("pixel-aspect-ratio"), aspect);
      EXPECT_EQ(crossing.decoder.output("interlace-mode"), "interleaved");
      EXPECT_EQ(crossing.decoder.output("field-order"), order);
      EXPECT_THAT(crossing.decoder.warnings(), IsEmpty());
    }
  }
}

TEST_F(Rtp, FractionalRatesNeedNoCaps) {
  const Picture frame = noise(i420, 1, 16, 16);
  for (const std::string rate : {"60000/1001", "24000/1001"}) {
    Crossing crossing(frame.caps() + ", framerate=" + rate, "");
    crossing.cross(frame);
    EXPECT_EQ(crossing.decoder.output("framerate"), rate);
  }
}

TEST_F(Rtp, AMixedStreamKeepsEachFramesFlagsAndTimecode) {
  const Picture frame = noise(i420);
  for (const std::string fields : {"on", "off"}) {
    Crossing crossing(frame.caps() + ", interlace-mode=mixed", "fields=" + fields);
    for (guint count = 2; const guint flags : {interlaced | tff, 0U, interlaced, tff | rff}) {
      Owned<GstBuffer> sent = to_interlaced_buffer(frame);
      GST_BUFFER_FLAG_SET(sent.get(), flags);
      gst_buffer_add_video_time_code_meta_full(sent.get(), 30000, 1001, nullptr,
                                               GST_VIDEO_TIME_CODE_FLAGS_DROP_FRAME, 10, 1, 0,
                                               count, 0);
      const Owned<GstBuffer> received = crossing.receive(crossing.send(std::move(sent)));
      EXPECT_EQ(GST_BUFFER_FLAGS(received.get()) & (interlaced | tff | rff), flags);
      EXPECT_EQ(crossing.decoder.output("interlace-mode"), "mixed");
      const GstVideoTimeCodeMeta* meta = gst_buffer_get_video_time_code_meta(received.get());
      ASSERT_TRUE(meta);
      EXPECT_EQ(Owned<gchar>(gst_video_time_code_to_string(&meta->tc)).get(),
                "10:01:00;0" + std::to_string(count++));
      EXPECT_EQ(meta->tc.config.fps_n, 30000);
    }
  }
}

TEST_F(Rtp, WhatAFieldLosesComesFromThatFieldOfTheFrameBefore) {
  for (const int height : {96, 94}) {
    const Picture before = noise(i420, 1, 32, height);
    const Picture frame = noise(i420, 2, 32, height);
    const auto shown = [](const Picture& whole, int row) {
      return through_jpeg(field_of(whole, row));
    };
    for (const bool in_second : {false, true}) {
      Crossing crossing(frame.caps() + top_first, "fields=on restart-interval=2", "mtu=300");
      crossing.cross(before);
      Packets packets = crossing.send(to_interlaced_buffer(frame));
      const std::size_t start = *packets_of_field(packets, in_second).begin();
      const Owned<GstBuffer> received = crossing.receive(std::move(packets), {start});
      std::array fields{shown(frame, 0), shown(frame, 1)};
      fields[in_second] = with_rows(fields[in_second], shown(before, in_second), 0, 16);
      EXPECT_EQ(read_picture(received.get(), crossing.decoder.output_caps().get()),
                woven(fields[0], fields[1], height));
    }
  }
}

TEST_F(Rtp, ALostFieldRepeatsTheOtherFromTheFirstFrameOn) {
  const Picture frame = noise(i420, 1, 32, 48);
  for (const bool loses_second : {false, true}) {
    Crossing crossing(frame.caps() + top_first, "fields=on");
    const auto lost = packets_of_field(crossing.send(to_buffer(frame)), loses_second);
    const Picture left = through_jpeg(field_of(frame, loses_second ? 0 : 1));
    for (int round = 0; round < 2; ++round) {
      EXPECT_EQ(crossing.cross(frame, lost), woven(left, left, 48));
      EXPECT_EQ(crossing.decoder.output("field-order"), "top-field-first");
      EXPECT_NE(crossing.cross(frame), woven(left, left, 48));
    }
  }
}

TEST_F(Rtp, ExtendedFormatsCrossOnRequest) {
  for (const auto& [format, settings] :
       {std::pair{y444, EncodeSettings{.sampling = Sampling::yuv444}},
        {gray8, {.sampling = Sampling::gray}},
        {rgba, {.alpha = true}}}) {
    const Picture frame = noise(format);
    Crossing crossing(frame.caps(), "alpha=true", "extended-formats=true");
    EXPECT_EQ(crossing.cross(frame), through_jpeg(frame, settings));

    Sender refusing;
    EXPECT_EQ(refusing.push(to_buffer(encoded(frame, settings))), GST_FLOW_ERROR);
    EXPECT_THAT(refusing.errors(), ElementsAre(HasSubstr("extended-formats=true")));
  }
  EXPECT_EQ(pictures_from(test_video(1, ", format=Y444") + enc() +
                          "! rtpgpujpegpay extended-formats=true ! rtpgpujpegdepay ! " + dec())
                .at(0)
                .format,
            y444);
}

TEST_F(Rtp, PayloaderSaysOnceWhyItSendsNoLabels) {
  std::vector<std::pair<std::string, std::string>> cases = {
      {"size-extension=false", "size-extension"},
      {"mtu=184", "mtu"},
      {"! capsfilter caps=\"application/x-rtp, extmap-1=urn:ietf:params:rtp-hdrext:ntp-64\"",
       "negotiated"}};
  if (element_exists("rtpst2022-1-fecenc"))
    cases.emplace_back("ssrc=0 ! bin.( queue ! rtpst2022-1-fecenc ! queue )", "fecenc");
  for (const auto& [rest, cause] : cases) {
    const Pipeline pipeline(test_video(2, top_first) + enc() + "! rtpgpujpegpay " + rest);
    pipeline.play();
    EXPECT_THAT(pipeline.warnings(), ElementsAre(HasSubstr(cause)));
    if (cause != "negotiated") {
      EXPECT_EQ(pipeline.buffers().at(0).at(0), 0x80);
    }
  }
}

}  // namespace
}  // namespace gpujpeg::element_tests
