// The elements in the places of jpegenc and jpegdec: files, containers and autoplugging.
#include <gmock/gmock.h>
#include <gst/pbutils/pbutils.h>

#include "support/harness.hpp"
#include "support/jpeg.hpp"
#include "support/target.hpp"
#include "tests/support/reference.hpp"

namespace gpujpeg::element_tests {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;
using Pictures = std::vector<Picture>;
using enum PixelFormat;

using DropIn = ElementTest;

template <typename Object>
std::unique_ptr<Object, void (*)(gpointer)> own(Object* object) {
  return {object, g_object_unref};
}

/// Ten frames of a second, each unlike the others.
std::string film() { return test_video(10, ", format=I420") + enc(); }

void record(const std::string& muxer, const TemporaryFile& file) {
  Pipeline(film() + "! " + muxer + " ! filesink name=sink location=" + file.path()).play();
}

TEST_F(DropIn, EveryStockPropertyAndFormatIsThere) {
  for (const std::string stock : {"jpegenc", "jpegdec"}) {
    const Launched theirs(stock);
    const Launched ours("gpu" + stock);
    guint count = 0;
    GParamSpec** specs =
        g_object_class_list_properties(G_OBJECT_GET_CLASS(theirs.element()), &count);
    for (const GParamSpec* spec : std::span(specs, count)) {
      const GParamSpec* found =
          g_object_class_find_property(G_OBJECT_GET_CLASS(ours.element()), spec->name);
      EXPECT_TRUE(found &&
                  G_TYPE_FUNDAMENTAL(found->value_type) == G_TYPE_FUNDAMENTAL(spec->value_type))
          << spec->name;
    }
    g_free(specs);

    const auto formats = [&](const Launched& element) {
      const Owned<GstCaps> caps(gst_pad_template_get_caps(
          gst_element_get_pad_template(element.element(), stock == "jpegenc" ? "sink" : "src")));
      return parse_caps(
          "video/x-raw, format=" +
          field_of(gst_caps_get_structure(caps.get(), gst_caps_get_size(caps.get()) - 1),
                   "format"));
    };
    EXPECT_TRUE(gst_caps_is_subset(formats(theirs).get(), formats(ours).get())) << stock;
  }
}

TEST_F(DropIn, IdctMethodChangesNothing) {
  const std::string video = test_video(1);
  EXPECT_EQ(pictures_from(video + enc() + "idct-method=ifast ! " + dec() + "idct-method=float"),
            pictures_from(video + enc() + "! " + dec()));
}

TEST_F(DropIn, TheEncoderOffersWhatDownstreamAllowsAndNoMoreThanItsTemplate) {
  const char* const narrow = "image/jpeg, width=[100, 200], framerate=25/1, unknown={a, b}";
  for (const std::string downstream : {"ANY", "image/jpeg", narrow}) {
    const Harness encoder(enc(), noise(i420, 1, 100).caps() + ", framerate=25/1", downstream);
    const Owned<GstCaps> caps = encoder.query_caps("sink");
    const Owned<GstCaps> all(
        gst_pad_template_get_caps(gst_element_get_pad_template(encoder.element(), "sink")));
    ASSERT_FALSE(gst_caps_is_empty(caps.get()));
    EXPECT_TRUE(gst_caps_is_subset(caps.get(), all.get()));
    if (downstream != narrow) continue;
    EXPECT_EQ(field_of(gst_caps_get_structure(caps.get(), 0), "width"), "[ 100, 200 ]");
    EXPECT_EQ(field_of(gst_caps_get_structure(caps.get(), 0), "framerate"), "25/1");
  }
}

TEST_F(DropIn, TheEncoderStillOffersOtherSizesOnceItHasOne) {
  Harness encoder(enc(), noise(i420).caps());
  encoder.encode(noise(i420));
  const Picture smaller = noise(i420, 1, 20, 10);
  EXPECT_TRUE(
      gst_caps_can_intersect(encoder.query_caps("sink").get(), parse_caps(smaller.caps()).get()));
}

TEST_F(DropIn, AStillFileGivesOnePictureAndThenEnds) {
  const Bytes jpeg = jpeg_of(i420, 1, 120, 160);
  const TemporaryFile file(jpeg);
  for (const char* between : {" ! ", " ! jpegparse ! ", " ! typefind ! "}) {
    EXPECT_THAT(pictures_from("filesrc location=" + file.path() + between + dec()),
                ElementsAre(decoded(jpeg, i420)))
        << between;
  }
}

TEST_F(DropIn, WhateverJpegdecDecodesHasTheSameLuma) {
  const test::Picture source = test::painted(rgb, 48, 32, test::Pattern::scene);
  for (const test::ReferenceSettings& settings :
       std::vector<test::ReferenceSettings>{{.progressive = true},
                                            {.optimize_huffman = true},
                                            {.factors = {{1, 2}, {1, 1}, {1, 1}}},
                                            {.factors = {{4, 1}, {1, 1}, {1, 1}}},
                                            {.factors = {{2, 2}, {1, 2}, {1, 2}}},
                                            {.factors = {{1, 1}}}}) {
    const Bytes jpeg = test::reference_encode(source, settings);
    const auto luma = [&](const std::string& decoder) {
      return head(Harness(decoder, whole_frames).decode(jpeg).pixels, 48 * 32);
    };
    EXPECT_EQ(luma(dec()), luma("jpegdec idct-method=islow"));
  }
}

TEST_F(DropIn, ContainersGiveBackWhatWentIn) {
  const Pictures direct = pictures_from(film() + "! " + dec());
  ASSERT_THAT(direct, SizeIs(10));
  for (const std::string container : {"avi", "qt", "matroska", "multipart"}) {
    const TemporaryFile file;
    record(container + "mux", file);
    EXPECT_EQ(
        pictures_from("filesrc location=" + file.path() + " ! " + container + "demux ! " + dec()),
        direct)
        << container;
  }
}

class Autoplugged : public ElementTest {
 protected:
  Autoplugged() { set_rank(GST_RANK_PRIMARY + 1); }
  ~Autoplugged() override { set_rank(GST_RANK_NONE); }

  /// Puts each of our decoders that playbin makes on the target, and counts it.
  static void steer(const Pipeline& playbin) {
    const auto set_up = +[](GstElement* /*playbin*/, GstElement* element, gpointer /*data*/) {
      if (G_OBJECT_TYPE_NAME(element) != std::string("GstGpuJpegDec")) return;
      gst_util_set_object_arg(G_OBJECT(element), "backend", backend().c_str());
      ++plugged;
    };
    plugged = 0;
    g_signal_connect(playbin.element(), "element-setup", G_CALLBACK(set_up), nullptr);
  }

  static inline int plugged = 0;

 private:
  static void set_rank(guint rank) {
    gst_plugin_feature_set_rank(
        GST_PLUGIN_FEATURE(own(gst_element_factory_find("gpujpegdec")).get()), rank);
  }
};

TEST_F(Autoplugged, PlaybinPlaysAndSeeksBothWays) {
  const Pictures direct = pictures_from(film() + "! " + dec());
  for (const std::string muxer : {"avimux", "qtmux", "matroskamux"}) {
    SCOPED_TRACE(muxer);
    const TemporaryFile file;
    record(muxer, file);
    const Pipeline playbin("playbin flags=video+native-video uri=" + file.uri() + " video-sink=\"" +
                           Pipeline::sink + "\"");
    steer(playbin);
    playbin.play();
    EXPECT_EQ(plugged, 1);
    EXPECT_EQ(playbin.pictures(), direct);

    playbin.seek(1.0, 700 * GST_MSECOND, GST_SECOND);
    playbin.play();
    EXPECT_THAT(playbin.pictures(), ElementsAre(direct[7], direct[8], direct[9]));

    playbin.seek(-1.0, 0, 300 * GST_MSECOND);
    playbin.play();
    EXPECT_THAT(playbin.pictures(), ElementsAre(direct[2], direct[1], direct[0]));
    EXPECT_THAT(playbin.warnings(), IsEmpty());
  }
}

TEST_F(Autoplugged, TheDiscovererSeesAStillImageAndItsSize) {
  const TemporaryFile file(jpeg_of(i420, 1, 120, 160));
  const auto discoverer = own(gst_discoverer_new(60 * GST_SECOND, nullptr));
  const auto info = own(gst_discoverer_discover_uri(discoverer.get(), file.uri().c_str(), nullptr));
  ASSERT_EQ(gst_discoverer_info_get_result(info.get()), GST_DISCOVERER_OK);
  const auto stream = own(gst_discoverer_info_get_stream_info(info.get()));
  const GstDiscovererVideoInfo* video = GST_DISCOVERER_VIDEO_INFO(stream.get());
  EXPECT_TRUE(gst_discoverer_video_info_is_image(video));
  EXPECT_EQ(gst_discoverer_video_info_get_width(video), 120);
  EXPECT_EQ(gst_discoverer_video_info_get_height(video), 160);
}

}  // namespace
}  // namespace gpujpeg::element_tests
