// Files from cameras and from other encoders, read from GPUJPEG_TEST_DATA.
#include "tests/support/files.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "gpujpeg/decoder.hpp"
#include "support/harness.hpp"
#include "support/jpeg.hpp"
#include "support/target.hpp"
#include "tests/support/reference.hpp"

namespace gpujpeg::element_tests {
namespace {

using std::filesystem::path;
using testing::HasSubstr;
using testing::IsEmpty;
using enum PixelFormat;

using Files = ElementTest;

std::string decoding(const path& file, const std::string& caps) {
  return "filesrc location=\"" + file.string() + "\" ! " + dec() + "! video/x-raw" + caps;
}

bool too_slow(const JpegInfo& info) {
  return target() == Target::emulator && info.width * info.height > 4'000'000;
}

std::vector<path> files_in(const path& folder, const std::string& extension) {
  std::vector<path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  return files;
}

/// Of one of RGBA's channels.
double psnr(const Picture& a, const Picture& b, std::size_t channel) {
  double squares = 0;
  for (std::size_t at = channel; at < a.pixels.size(); at += 4) {
    squares += std::pow(a.pixels[at] - b.pixels.at(at), 2);
  }
  return 10 * std::log10(255.0 * 255 * a.width * a.height / squares);
}

/// What a refusal must name, going by the manifest's columns.
std::string kind_of(const test::CorpusFile& file) {
  if (file.process == "SOF55") return "JPEG-LS";
  if (file.process == "SOF3" || file.process == "SOF11") return "lossless";
  return file.precision == "12" ? "12-bit" : "DNL";
}

TEST_F(Files, TheCorpusGivesLibjpegsRgbOrIsRefusedByName) {
  const auto folder = test::test_data("corpus");
  if (!folder) GTEST_SKIP() << "GPUJPEG_TEST_DATA has no corpus/";
  int compared = 0;
  for (const test::CorpusFile& file : test::corpus_files(*folder)) {
    SCOPED_TRACE(file.path);
    const Pipeline pipeline(decoding(file.path, ", format=RGB"));
    if (file.verdict.starts_with("no")) {
      EXPECT_FALSE(pipeline.reaches_eos());
      EXPECT_THAT(pipeline.errors(), testing::Contains(HasSubstr(kind_of(file))));
      continue;
    }
    const Bytes jpeg = test::read_file(file.path);
    const Result<JpegInfo> info = probe(jpeg);
    ASSERT_TRUE(info) << info.error().message;
    if (too_slow(*info)) continue;

    pipeline.play();
    const std::vector<Picture> pictures = pipeline.pictures();
    ASSERT_THAT(pictures, testing::SizeIs(file.path.extension() == ".mjpeg" ? 30 : 1));
    Picture expected{rgb, info->width, info->height, test::reference_rgb(jpeg)};
    if (file.verdict.find("Premature end") == std::string::npos) {
      EXPECT_THAT(pipeline.warnings(), IsEmpty());
    } else {
      // Of the one such file, a row of MCUs is whole. Its last line borrows chroma from the next.
      expected = with_rows(pictures[0], expected, 0, 15);
      EXPECT_EQ(number_in(pipeline.stats("dec"), "concealed"), 1);
    }
    EXPECT_EQ(pictures[0], expected);
    ++compared;
  }
  EXPECT_GE(compared, 60);
}

TEST_F(Files, GpujpegsHaveItsColoursAndAlpha) {
  const auto folder = test::test_data("gpujpeg-samples");
  if (!folder) GTEST_SKIP() << "GPUJPEG_TEST_DATA has no gpujpeg-samples/";
  const std::vector<path> files = files_in(*folder, ".jpg");
  EXPECT_THAT(files, testing::Not(IsEmpty()));
  for (const path& file : files) {
    SCOPED_TRACE(file);
    const bool has_alpha = file.stem().string().starts_with("alpha");
    const Picture ours = pictures_from(decoding(file, has_alpha ? "" : ", format=RGBA")).at(0);
    const Picture theirs = read_png(path(file).replace_extension("png"));
    ASSERT_EQ(ours.format, rgba);
    // It has another DCT, and repeats the chroma that we interpolate. Taken for JFIF, the
    // BT.709 file gives 27 dB.
    const double least = file.stem().string().ends_with("420") ? 32 : 36;
    for (const std::size_t channel : {0, 1, 2, 3}) EXPECT_GT(psnr(ours, theirs, channel), least);
  }
}

TEST_F(Files, PhotographsComeBackAsLibjpegShowsThem) {
  const auto folder = test::test_data("photos");
  if (!folder) GTEST_SKIP() << "GPUJPEG_TEST_DATA has no photos/";
  if (target() == Target::emulator) GTEST_SKIP() << "Too large for the emulator";
  for (const path& file : files_in(*folder, ".png")) {
    const Picture photo = read_png(file);
    const Bytes jpeg = Harness(enc() + "optimize-huffman=true", photo.caps()).encode(photo);
    EXPECT_TRUE(jpeg == encoded(photo, {.optimize_huffman = true})) << file;
    Harness decoder(dec(), "image/jpeg", "video/x-raw, format=RGB");
    EXPECT_TRUE(decoder.decode_stream(jpeg, 1400).at(0).pixels == test::reference_rgb(jpeg))
        << file;
  }
}

}  // namespace
}  // namespace gpujpeg::element_tests
