// Damaged data gives a typed error or a picture. It never crashes, hangs or spoils the next frame.
#include <algorithm>

#include "tests/codec/fixture.hpp"

namespace gpujpeg::test {
namespace {

class Damage : public CodecTest {
 protected:
  static Bytes good_jpeg(int restart_interval, bool optimize = false) {
    return reference_encode(painted(PixelFormat::rgb, 96, 64, Pattern::scene),
                            {.restart_interval = restart_interval, .optimize_huffman = optimize});
  }

  Status try_decode(const Bytes& jpeg) {
    const auto info = probe(jpeg);
    if (!info) return info.error();
    Picture picture(PixelFormat::rgb, info->width, info->height);
    Status status = decode(jpeg, picture);
    if (!status && info->coding == Coding::sequential) {
      EXPECT_TRUE(succeeded(decoder_->conceal(jpeg, picture.image(), nullptr)));
    }
    return status;
  }

  void expect_next_frame_works() {
    static const Bytes jpeg = good_jpeg(0);
    Picture picture(PixelFormat::rgb, 96, 64);
    ASSERT_TRUE(succeeded(decode(jpeg, picture)));
    EXPECT_TRUE(same_bytes(picture.planes()[0], reference_rgb(jpeg)));
  }

  void TearDown() override {
    if (!IsSkipped()) expect_next_frame_works();
  }
};

TEST_P(Damage, EveryCutIsTruncated) {
  for (const int interval : {0, 3}) {
    const Bytes whole = good_jpeg(interval);
    for (std::size_t size = 0; size < whole.size() - 2; size += size + 20 < whole.size() ? 19 : 1) {
      EXPECT_TRUE(failed_with(try_decode(Bytes(whole.begin(), whole.begin() + size)),
                              ErrorKind::truncated, "the JPEG"))
          << size << " of " << whole.size();
    }
  }
}

TEST_P(Damage, AnEarlyEoiIsTruncated) {
  for (const std::size_t kept : {0, 1, 500}) {
    Bytes jpeg = good_jpeg(0);
    jpeg[scan_offset(jpeg) + kept] = 0xFF;
    jpeg[scan_offset(jpeg) + kept + 1] = 0xD9;
    EXPECT_TRUE(failed_with(try_decode(jpeg), ErrorKind::truncated, "cut short")) << kept;
  }
}

TEST_P(Damage, ALostIntervalIsCorrupt) {
  Bytes jpeg = good_jpeg(2);
  jpeg.erase(jpeg.begin() + find_marker(jpeg, 0xD2), jpeg.begin() + find_marker(jpeg, 0xD3));
  EXPECT_TRUE(failed_with(try_decode(jpeg), ErrorKind::corrupt, "damaged"));
}

TEST_P(Damage, AnEmptyIntervalIsCorrupt) {
  const Bytes whole = good_jpeg(2);
  for (const auto& [begin, end] :
       {std::pair{scan_offset(whole), find_marker(whole, 0xD0)},
        std::pair{find_marker(whole, 0xD2) + 2, find_marker(whole, 0xD3)}}) {
    Bytes jpeg = whole;
    jpeg.erase(jpeg.begin() + begin, jpeg.begin() + end);
    EXPECT_TRUE(failed_with(try_decode(jpeg), ErrorKind::corrupt, "damaged"));
  }
}

TEST_P(Damage, ACodeThatDoesNotExistIsCorrupt) {
  Bytes jpeg = good_jpeg(1);
  const Bytes ones{0xFF, 0, 0xFF, 0, 0xFF, 0, 0xFF, 0};
  jpeg.insert(jpeg.begin() + find_marker(jpeg, 0xD1) + 2, ones.begin(), ones.end());
  EXPECT_TRUE(failed_with(try_decode(jpeg), ErrorKind::corrupt, "Huffman code"));
}

TEST_P(Damage, ALostScanIsTruncated) {
  const Picture source = painted(PixelFormat::rgb, 96, 64, Pattern::scene);
  for (const bool progressive : {false, true}) {
    Bytes jpeg = reference_encode(source, {.progressive = progressive, .scan_sizes = {1, 1, 1}});
    const Bytes sos{0xFF, 0xDA};
    jpeg.erase(std::find_end(jpeg.begin(), jpeg.end(), sos.begin(), sos.end()), jpeg.end());
    EXPECT_TRUE(failed_with(try_decode(jpeg), ErrorKind::truncated, "the JPEG"));
  }
}

TEST_P(Damage, ACutArithmeticScanIsTruncated) {
  Bytes jpeg =
      reference_encode(painted(PixelFormat::rgb, 96, 64, Pattern::scene), {.arithmetic = true});
  jpeg.resize(jpeg.size() / 2);
  EXPECT_TRUE(failed_with(try_decode(jpeg), ErrorKind::truncated, "cut short"));
}

TEST_P(Damage, EndlessScansAreOverTheLimit) {
  Bytes jpeg =
      reference_encode(painted(PixelFormat::rgb, 16, 16, Pattern::scene), {.progressive = true});
  // At full precision, libjpeg takes the first scan again and again without a word.
  jpeg[scan_offset(jpeg) - 1] = 0;
  const std::size_t start = find_marker(jpeg, 0xDA);
  const Bytes rest(jpeg.begin() + start, jpeg.end());
  const Bytes scan(rest.begin(), rest.begin() + find_marker(rest, 0xC4));
  for (int copy = 0; copy < 256; ++copy)
    jpeg.insert(jpeg.begin() + start, scan.begin(), scan.end());
  EXPECT_TRUE(failed_with(try_decode(jpeg), ErrorKind::over_limit, "256 scans"));
}

INSTANTIATE_FOR_BACKENDS(Damage);

}  // namespace
}  // namespace gpujpeg::test
