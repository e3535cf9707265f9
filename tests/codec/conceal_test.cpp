#include <algorithm>
#include <set>

#include "tests/codec/fixture.hpp"

namespace gpujpeg::test {
namespace {

// 10 by 8 MCUs, in 40 restart intervals.
constexpr int width = 160;
constexpr int height = 128;
constexpr int interval_mcus = 2;

using Intervals = std::set<int>;

class Conceal : public CodecTest {
 protected:
  // Where interval `number` starts: just after the marker before it.
  std::size_t start_of(int number) const {
    auto at = whole_.begin() + scan_offset(whole_);
    for (; number > 0; --number) {
      at = std::adjacent_find(at, whole_.end(), [](int a, int b) { return a == 0xFF && b != 0; }) +
           2;
    }
    return at - whole_.begin();
  }

  Bytes without(std::size_t begin, std::size_t end) const {
    Bytes jpeg = whole_;
    jpeg.erase(jpeg.begin() + begin, jpeg.begin() + end);
    return jpeg;
  }

  // The MCUs that hold the previous picture. Any other must be exact, unless `wrong` collects it.
  std::set<int> concealed_mcus(const Bytes& jpeg, std::set<int>* wrong = nullptr) {
    Picture picture(PixelFormat::nv12, width, height, {64});
    const Image previous = previous_.image();
    EXPECT_TRUE(succeeded(decoder_->conceal(jpeg, picture.image(), &previous)));
    const Bytes actual = picture.interleaved();
    std::set<int> concealed;
    for (int mcu = 0; mcu < 80; ++mcu) {
      const auto equals = [&](const Bytes& other) {
        for (int y = mcu / 10 * 16; y < mcu / 10 * 16 + 16; ++y) {
          const int at = 3 * (y * width + mcu % 10 * 16);
          if (!std::equal(&actual[at], &actual[at] + 48, &other[at])) return false;
        }
        return true;
      };
      if (equals(previous_pixels_)) {
        concealed.insert(mcu);
      } else if (!equals(exact_)) {
        EXPECT_TRUE(wrong != nullptr && wrong->insert(mcu).second) << "MCU " << mcu << " is wrong";
      }
    }
    return concealed;
  }

  Intervals concealed_intervals(const Bytes& jpeg) {
    Picture picture(PixelFormat::nv12, width, height);
    EXPECT_FALSE(decode(jpeg, picture));
    Intervals intervals;
    for (const int mcu : concealed_mcus(jpeg)) intervals.insert(mcu / interval_mcus);
    return intervals;
  }

  Picture source_ = painted(PixelFormat::i420, width, height, Pattern::scene);
  Bytes whole_ = reference_encode(source_, {.restart_interval = interval_mcus});
  Bytes exact_ = reference_yuv_repeated(whole_);
  Picture previous_ = painted(PixelFormat::nv12, width, height, Pattern::noise);
  Bytes previous_pixels_ = previous_.interleaved();
};

TEST_P(Conceal, LosesOnlyTheIntervalsThatLostBytes) {
  EXPECT_EQ(concealed_intervals(without(start_of(5), start_of(6))), (Intervals{5, 6}));
  EXPECT_EQ(concealed_intervals(without(start_of(5) + 9, start_of(7) + 60)), (Intervals{5, 6, 7}));
  EXPECT_EQ(concealed_intervals(without(start_of(0) + 9, start_of(1) - 9)), Intervals{0});
  EXPECT_EQ(concealed_intervals(without(start_of(20), start_of(30))).size(), 11U);
}

TEST_P(Conceal, KeepsItsPlaceThroughDamagedMarkers) {
  Bytes misnumbered = whole_;
  misnumbered[start_of(9) - 1] ^= 4;
  EXPECT_EQ(concealed_intervals(misnumbered), Intervals{});

  Bytes unmarked = whole_;
  unmarked[start_of(9) - 2] = 0x7F;
  EXPECT_EQ(concealed_intervals(unmarked), (Intervals{8, 9}));

  for (const std::uint8_t code : {0xD5, 0xD9, 0xC4, 0x12}) {
    Bytes stray = whole_;
    stray.insert(stray.begin() + start_of(9) + 20, {0xFF, code});
    EXPECT_EQ(concealed_intervals(stray), Intervals{9}) << int{code};
  }
}

TEST_P(Conceal, NoticesAnIntervalThatRunsOn) {
  Bytes jpeg = reference_encode(source_, {.restart_interval = 11});
  jpeg[find_marker(jpeg, 0xDD) + 5] = 10;
  jpeg[find_marker(jpeg, 0xC0) + 6] = height - 16;
  Picture picture(PixelFormat::i420, width, height - 16);
  EXPECT_TRUE(failed_with(decode(jpeg, picture), ErrorKind::corrupt, "past its last block"));
}

TEST_P(Conceal, AFlippedBitCostsAtMostItsNeighbourhood) {
  int noticed = 0;
  for (int seed = 0; seed < rounds(60); ++seed) {
    Random random = seeded(seed);
    const int interval = random.between(0, 38);
    Bytes jpeg = whole_;
    jpeg[random.between(static_cast<int>(start_of(interval)),
                        static_cast<int>(start_of(interval + 1)) - 1)] ^= 1 << random.between(0, 7);
    std::set<int> affected;
    affected.merge(concealed_mcus(jpeg, &affected));
    for (const int mcu : affected) {
      EXPECT_TRUE((Intervals{interval, interval + 1}).contains(mcu / interval_mcus)) << seed;
    }
    Picture picture(PixelFormat::nv12, width, height);
    noticed += decode(jpeg, picture) ? 0 : 1;
  }
  EXPECT_GT(noticed, rounds(60) / 16);
}

TEST_P(Conceal, KeepsEveryMcuBeforeACutWithoutRestartMarkers) {
  whole_ = reference_encode(source_, {});
  std::size_t last_lost = 81;
  for (std::size_t size = scan_offset(whole_); size < whole_.size() - 2; size += 400) {
    const std::set<int> lost = concealed_mcus(without(size, whole_.size()));
    ASSERT_LT(lost.size(), last_lost);
    last_lost = lost.size();
    EXPECT_EQ(*lost.begin(), 80 - static_cast<int>(lost.size()));
  }
  EXPECT_LE(last_lost, 10U);
}

TEST_P(Conceal, FillsWithGreyWhenThereIsNoPreviousPicture) {
  Picture picture(PixelFormat::rgb, width, height);
  const Bytes jpeg = without(start_of(20), whole_.size());
  ASSERT_TRUE(succeeded(decoder_->conceal(jpeg, picture.image(), nullptr)));
  // Chroma is interpolated across the edge, so one row on each side has a little of the other.
  const auto actual = picture.planes()[0].begin();
  EXPECT_TRUE(std::equal(actual, actual + 3 * width * 63, reference_rgb(whole_).begin()));
  EXPECT_EQ(std::count(actual + 3 * width * 65, actual + 3 * width * height, 128), 3 * width * 63);
}

TEST_P(Conceal, ShowsTheScansThatAProgressiveJpegStillHas) {
  Bytes jpeg = reference_encode(source_, {.progressive = true});
  jpeg.resize(jpeg.size() * 2 / 3);
  Picture picture(PixelFormat::i420, width, height);
  EXPECT_TRUE(failed_with(decode(jpeg, picture), ErrorKind::truncated, "cut short"));
  ASSERT_TRUE(succeeded(decoder_->conceal(jpeg, picture.image(), nullptr)));
  for (int y = 0; y < height; ++y) ASSERT_NEAR(picture.at(0, 5, y), source_.at(0, 5, y), 40);

  const Bytes sos{0xFF, 0xDA};
  jpeg.erase(std::find_end(jpeg.begin(), jpeg.end(), sos.begin(), sos.end()) + 7, jpeg.end());
  EXPECT_TRUE(succeeded(decoder_->conceal(jpeg, picture.image(), nullptr))) << "cut in a header";
}

TEST_P(Conceal, PatchCoversExactlyTheIntervalsNamed) {
  Picture picture(PixelFormat::nv12, width, height, {64});
  ASSERT_TRUE(succeeded(decode(whole_, picture)));
  Bytes expected = picture.interleaved();
  // A run from within one row, over two whole ones, into a fourth; and some that do not exist.
  std::vector<int> intervals{-7, 0, 39, 40, 1 << 30};
  for (int interval = 8; interval <= 21; ++interval) intervals.push_back(interval);
  for (int pixel = 0; pixel < width * height; ++pixel) {
    const int mcu = pixel / width / 16 * 10 + pixel % width / 16;
    if (std::ranges::count(intervals, mcu / interval_mcus) == 0) continue;
    std::copy_n(&previous_pixels_[3 * pixel], 3, &expected[3 * pixel]);
  }
  EXPECT_TRUE(succeeded(decoder_->patch(whole_, intervals, picture.image(), previous_.image())));
  EXPECT_TRUE(same_bytes(picture.interleaved(), expected));
  EXPECT_TRUE(failed_with(decoder_->patch(whole_, intervals, picture.image(), picture.image()),
                          ErrorKind::invalid_argument, "another one"));
}

INSTANTIATE_FOR_BACKENDS(Conceal);

}  // namespace
}  // namespace gpujpeg::test
