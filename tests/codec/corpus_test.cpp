// JPEG files from other encoders and from cameras.
#include <algorithm>
#include <fstream>
#include <sstream>

#include "tests/codec/fixture.hpp"

namespace gpujpeg::test {
namespace {

using Corpus = CodecTest;

// The files that the manifest says djpeg decodes without a warning.
std::vector<std::string> clean_files(const std::filesystem::path& folder) {
  constexpr int verdict_column = 10;
  std::vector<std::string> names;
  std::ifstream manifest(folder / "MANIFEST.tsv");
  for (std::string line; std::getline(manifest, line);) {
    std::vector<std::string> fields;
    std::istringstream row(line);
    for (std::string field; std::getline(row, field, '\t');) fields.push_back(field);
    if (fields.at(verdict_column) == "yes") names.push_back(fields[0]);
  }
  return names;
}

TEST_P(Corpus, EachCleanFileEqualsLibjpeg) {
  const auto folder = test_data("corpus");
  if (!folder) GTEST_SKIP() << "GPUJPEG_TEST_DATA has no corpus/";
  int compared = 0;
  for (const std::string& name : clean_files(*folder)) {
    SCOPED_TRACE(name);
    const Bytes jpeg = read_file(*folder / name);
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
