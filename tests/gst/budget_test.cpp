// The encoder under a budget: the same bytes at every depth, and a warning when it is too small.
#include <gmock/gmock.h>
#include <gst/video/gstvideoencoder.h>

#include <atomic>
#include <string>
#include <utility>
#include <vector>

#include "support/harness.hpp"
#include "support/target.hpp"

namespace gpujpeg::element_tests {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Noise, which costs more bytes the greater its `contrast`, up to 256.
Picture scene(unsigned seed, int contrast) {
  Picture picture = noise(PixelFormat::i420, seed, 64, 48);
  for (std::uint8_t& sample : picture.pixels) sample = 128 + (sample - 128) * contrast / 256;
  return picture;
}

Picture stripes(std::size_t width) {
  Picture picture = scene(1, 0);
  for (std::size_t at = 0; at < picture.pixels.size(); ++at) {
    picture.pixels[at] = at / width % 2 * 255;
  }
  return picture;
}

std::string scene_caps() { return scene(1, 0).caps() + ", framerate=25/1"; }

struct Shot {
  Picture picture;
  int quality = 85;
  std::size_t budget_bytes = 1800;
  Tuning tuning = Tuning::exact;
};

/// Still, slowly growing, moving, cut back and forth, and with other settings in mid-stream.
std::vector<Shot> varied_shots() {
  std::vector<Shot> shots(6, {scene(1, 100)});
  for (int step = 0; step < 12; ++step) shots.push_back({scene(1, 100 - step)});
  for (unsigned step = 0; step < 12; ++step) shots.push_back({scene(step, 100)});
  for (int step = 0; step < 8; ++step) shots.push_back({scene(2, step / 2 % 2 ? 250 : 97)});
  for (int step = 0; step < 12; ++step) {
    shots.push_back(
        {scene(3, 100), step % 6 == 3 ? 40 : 85, step % 5 == 4 ? 0U : 1800U + step * 6});
  }
  for (int step = 0; step < 10; ++step)
    shots.push_back({scene(4, 100), 85, step < 8 ? 1800U : 0U,
                     step % 4 == 2 ? Tuning::exact : Tuning::compact});
  return shots;
}

/// One after the other, each told the quality of the last, or else told nothing.
std::vector<Bytes> jpegs_of(const std::vector<Shot>& shots, bool remembers) {
  Encoder encoder = *Encoder::create(Device::cpu());
  std::vector<Bytes> jpegs;
  for (const Shot& shot : shots) {
    const Result<Buffer> jpeg =
        encoder.encode(shot.picture.image(), shot.tuning,
                       {.quality = shot.quality,
                        .max_bytes = shot.budget_bytes,
                        .previous_quality = remembers ? encoder.quality() : 0});
    require(bool(jpeg), "encoding a shot");
    jpegs.emplace_back(jpeg->bytes().begin(), jpeg->bytes().end());
  }
  return jpegs;
}

using UnderBudget = ElementTest;

TEST_F(UnderBudget, TheBytesDoNotDependOnHowManyFramesAreInFlight) {
  const std::vector<Shot> shots = varied_shots();
  const std::vector<Bytes> expected = jpegs_of(shots, true);
  ASSERT_NE(expected, jpegs_of(shots, false)) << "No frame depends on the one before";
  for (const int depth : {1, 2, 5, 16}) {
    Harness encoder(enc() + "max-in-flight=" + std::to_string(depth), scene_caps());
    for (const Shot& shot : shots) {
      encoder.set("quality", std::to_string(shot.quality));
      encoder.set("max-frame-size", std::to_string(shot.budget_bytes));
      encoder.set("tune", shot.tuning == Tuning::exact ? "exact" : "compact");
      encoder.push(to_buffer(shot.picture));
    }
    for (std::size_t frame = 0; frame < shots.size(); ++frame) {
      ASSERT_EQ(bytes_of(encoder.wait_for_output().get()), expected[frame])
          << "frame " << frame << " with " << depth << " in flight";
    }
  }
}

/// Counts the frames that have been mapped.
class Readers {
 public:
  Owned<GstBuffer> frame_of(const Picture& picture) {
    Owned<GstBuffer> buffer = to_buffer(picture);
    GstVideoMeta* meta = gst_buffer_add_video_meta(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE,
                                                   GST_VIDEO_FORMAT_I420, 64, 48);
    usual_map_ = std::exchange(meta->map, map);
    gst_mini_object_set_qdata(GST_MINI_OBJECT(buffer.get()), key(), this, nullptr);
    return buffer;
  }

  int count() const { return count_; }

 private:
  static GQuark key() { return g_quark_from_static_string("readers"); }

  static gboolean map(GstVideoMeta* meta, guint plane, GstMapInfo* info, gpointer* data,
                      gint* stride, GstMapFlags flags) {
    auto& self =
        *static_cast<Readers*>(gst_mini_object_get_qdata(GST_MINI_OBJECT(meta->buffer), key()));
    if (plane == 0) ++self.count_;
    return self.usual_map_.load()(meta, plane, info, data, stride, flags);
  }

  std::atomic<decltype(GstVideoMeta::map)> usual_map_ = nullptr;
  std::atomic<int> count_ = 0;
};

// With the stream lock held, nothing is delivered unless a push has to wait for it.
TEST_F(UnderBudget, FramesStillOverlap) {
  Readers readers;
  Harness encoder(enc() + "max-in-flight=4 max-frame-size=1800", scene_caps());
  encoder.push(to_buffer(scene(0, 100)));
  encoder.wait_for_output();
  GST_VIDEO_ENCODER_STREAM_LOCK(encoder.element());
  for (unsigned seed = 0; seed < 4; ++seed) encoder.push(readers.frame_of(scene(seed, 100)));
  EXPECT_EQ(readers.count(), 4);
  EXPECT_FALSE(encoder.pull());
  GST_VIDEO_ENCODER_STREAM_UNLOCK(encoder.element());
  for (int frame = 0; frame < 4; ++frame) encoder.wait_for_output();
}

double quality_of(const Harness& encoder) {
  double quality = -1;
  gst_structure_get_double(encoder.stats().get(), "quality", &quality);
  return quality;
}

TEST_F(UnderBudget, AGreyPictureIsWarnedOfWithTheBudgetThatBindsAndNoFlood) {
  const Picture blocks = stripes(8);  // So far from grey that even their means do not fit.
  const std::size_t grey_bytes = encoded(scene(1, 0), {.restart_interval = 0}).size();
  const std::size_t kbits = (grey_bytes + 4) / 5;  // At 25 frames to a second, each gives 5 bytes.
  for (const auto& [limits, words] :
       {std::pair{"bitrate=9999 max-frame-size=" + std::to_string(grey_bytes),
                  "max-frame-size allows " + std::to_string(grey_bytes) + " bytes"},
        {"max-frame-size=9999 bitrate=" + std::to_string(kbits),
         "bitrate allows " + std::to_string(kbits * 5) + " bytes"}}) {
    Harness encoder(enc() + "restart-interval=0 " + limits, scene_caps());
    for (int frame = 0; frame < 30; ++frame) encoder.encode(blocks);
    ASSERT_EQ(quality_of(encoder), 0);
    const auto warning = AllOf(HasSubstr("plain grey"), HasSubstr(words));
    EXPECT_THAT(encoder.warnings(), ElementsAre(warning, warning));
  }
}

TEST_F(UnderBudget, DroppedDetailIsWarnedOfButALowQualityIsNot) {
  const Picture fine = stripes(3);
  const std::size_t at_lowest = encoded(fine, {.quality = 1}).size();
  Harness encoder(enc() + "quality=0", scene_caps());
  encoder.encode(fine);
  encoder.set("max-frame-size", std::to_string(2 * at_lowest));
  encoder.encode(fine);
  EXPECT_THAT(encoder.warnings(), IsEmpty());

  encoder.set("max-frame-size", std::to_string(at_lowest - 20));
  encoder.encode(fine);
  EXPECT_THAT(quality_of(encoder), AllOf(testing::Gt(0), testing::Lt(1)));
  EXPECT_THAT(encoder.warnings(),
              ElementsAre(AllOf(HasSubstr("Dropped detail"), HasSubstr("max-frame-size"))));
}

}  // namespace
}  // namespace gpujpeg::element_tests
