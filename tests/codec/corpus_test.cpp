// JPEG files from other encoders and from cameras.
#include <cstdlib>

#include "tests/codec/fixture.hpp"

namespace gpujpeg::test {
namespace {

using Corpus = CodecTest;

TEST_P(Corpus, EachCleanFileEqualsLibjpeg) {
  const auto folder = test_data("corpus");
  if (!folder) GTEST_SKIP() << "GPUJPEG_TEST_DATA has no corpus/";
  int compared = 0;
  for (const CorpusFile& file : corpus_files(*folder)) {
    if (file.verdict != "yes") continue;
    SCOPED_TRACE(file.path);
    const Bytes jpeg = read_file(file.path);
    const auto info = probe(jpeg);
    ASSERT_TRUE(succeeded(info));
    if (is_emulated() && info->width * info->height > 1'100'000) continue;
    Picture picture(PixelFormat::rgb, info->width, info->height);
    EXPECT_TRUE(succeeded(decode(jpeg, picture)));
    EXPECT_TRUE(same_bytes(picture.planes()[0], reference_rgb(jpeg)));
    ++compared;
  }
  EXPECT_GE(compared, 60);
}

// The emulator takes minutes for them all, so there each file has one scale unless all are asked
// for.
TEST_P(Corpus, ScaledAndCroppedFilesEqualLibjpeg) {
  const auto folder = test_data("corpus");
  if (!folder) GTEST_SKIP() << "GPUJPEG_TEST_DATA has no corpus/";
  const bool takes_all = !is_emulated() || std::getenv("GPUJPEG_TEST_THOROUGH") != nullptr;
  int seed = 0;
  for (const CorpusFile& file : corpus_files(*folder)) {
    if (file.verdict != "yes") continue;
    const Bytes jpeg = read_file(file.path);
    const JpegInfo info = *probe(jpeg);
    Random random = seeded(++seed);
    for (const int scale : {1, 2, 4, 8}) {
      if (!takes_all && (scale != 1 << seed % 4 || info.width * info.height > 300'000)) continue;
      SCOPED_TRACE(testing::Message() << file.path << " at 1/" << scale);
      const int width = (info.width + scale - 1) / scale;
      const int height = (info.height + scale - 1) / scale;
      Region part{random.between(0, width - 1), random.between(0, height - 1), 0, 0};
      part.width = random.between(1, width - part.x);
      part.height = random.between(1, height - part.y);
      const Bytes whole = reference_rgb(jpeg, scale);
      for (const Region& crop : {Region{0, 0, width, height}, part}) {
        Picture picture(PixelFormat::rgb, crop.width, crop.height);
        EXPECT_TRUE(succeeded(decoder_->decode(jpeg, {scale, crop}, picture.image())));
        EXPECT_TRUE(same_bytes(picture.planes()[0], cropped(whole, width, 3, crop)));
      }
    }
  }
  EXPECT_GE(seed, 60);
}

INSTANTIATE_FOR_BACKENDS(Corpus);

}  // namespace
}  // namespace gpujpeg::test
