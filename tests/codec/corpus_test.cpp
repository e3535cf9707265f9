// JPEG files from other encoders and from cameras.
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

INSTANTIATE_FOR_BACKENDS(Corpus);

}  // namespace
}  // namespace gpujpeg::test
