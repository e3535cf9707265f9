// The kernels cut a scan at fixed addresses. Whatever lies across such a cut must not matter.
#include "tests/codec/fixture.hpp"

namespace gpujpeg::test {
namespace {

class Seams : public CodecTest {
 protected:
  // From pinned memory, which is read where it is.
  void expect_exact_at(std::size_t offset, const Bytes& jpeg, const Bytes& expected) {
    Bytes shifted(offset);
    shifted.insert(shifted.end(), jpeg.begin(), jpeg.end());
    const Buffer memory = pinned(shifted);
    const auto info = probe(jpeg);
    Picture picture(PixelFormat::rgb, info->width, info->height);
    EXPECT_TRUE(succeeded(decoder_->decode(memory.bytes().subspan(offset), picture.image())));
    EXPECT_TRUE(same_bytes(picture.planes()[0], expected)) << "at offset " << offset;
  }
};

// Puts so many more bytes before some restart markers.
Bytes padded(const Bytes& jpeg, Random& random, std::uint8_t padding, int most) {
  Bytes longer;
  for (std::size_t at = 0; at < jpeg.size(); ++at) {
    if (at > scan_offset(jpeg) && jpeg[at] == 0xFF && (jpeg[at + 1] & 0xF8) == 0xD0 &&
        random.one_in(4))
      longer.insert(longer.end(), random.between(1, most), padding);
    longer.push_back(jpeg[at]);
  }
  return longer;
}

TEST_P(Seams, MayFallOnEveryByteOfShortIntervals) {
  const Bytes jpeg =
      reference_encode(painted(PixelFormat::gray8, 256, 128, Pattern::scene),
                       {.factors = factors_of(Sampling::gray), .restart_interval = 1});
  ASSERT_GT(jpeg.size(), 6000U);
  const Bytes expected = reference_rgb(jpeg);
  for (std::size_t offset = 0; offset < 48; ++offset) expect_exact_at(offset, jpeg, expected);
}

TEST_P(Seams, MayFallAmongFillBytesOrSpareOnes) {
  const Bytes jpeg = reference_encode(painted(PixelFormat::rgb, 320, 128, Pattern::scene),
                                      {.restart_interval = 5});
  const Bytes expected = reference_rgb(jpeg);
  for (int seed = 0; seed < rounds(16); ++seed) {
    Random random = seeded(seed);
    const int most = random.among({40, 3000, 9000});
    const std::size_t offset = random.between(0, 127);
    expect_exact_at(offset, padded(jpeg, random, seed % 2 == 0 ? 0xFF : 0, most), expected);
  }
}

// This is so large that several threads copy it.
TEST_P(Seams, AJpegInOrdinaryMemoryIsGatheredWhole) {
  const Bytes jpeg = reference_encode(painted(PixelFormat::gray8, 1024, 768, Pattern::noise),
                                      {.quality = 95, .factors = factors_of(Sampling::gray)});
  ASSERT_GT(jpeg.size(), 600'000U);
  Picture picture(PixelFormat::rgb, 1024, 768);
  EXPECT_TRUE(succeeded(decode(jpeg, picture)));
  EXPECT_TRUE(same_bytes(picture.planes()[0], reference_rgb(jpeg)));
}

INSTANTIATE_FOR_BACKENDS(Seams);

}  // namespace
}  // namespace gpujpeg::test
