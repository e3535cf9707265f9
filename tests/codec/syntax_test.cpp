#include "tests/codec/fixture.hpp"
#include "tests/support/hostile.hpp"

namespace gpujpeg::test {
namespace {

Bytes sample(const ReferenceSettings& settings = {}) {
  return reference_encode(painted(PixelFormat::rgb, 33, 17, Pattern::scene), settings);
}

// The sample, with the bytes from `offset` after a marker replaced.
Result<JpegInfo> probe_with(std::uint8_t marker, int offset, const Bytes& bytes) {
  Bytes jpeg = sample();
  std::ranges::copy(bytes, jpeg.begin() + find_marker(jpeg, marker) + offset);
  return probe(jpeg);
}

TEST(Probe, GivesTheSizeAndTheNearestFormat) {
  EXPECT_EQ(*probe(sample({.restart_interval = 5})), (JpegInfo{33,
                                                               17,
                                                               PixelFormat::i420,
                                                               {},
                                                               5,
                                                               Coding::sequential,
                                                               3,
                                                               Sampling::yuv420,
                                                               true,
                                                               Header::jfif}));
  const auto format = [](const std::vector<Factors>& factors) {
    return probe(sample({.factors = factors}))->format;
  };
  EXPECT_EQ(format(factors_of(Sampling::yuv422)), PixelFormat::y42b);
  EXPECT_EQ(format(factors_of(Sampling::yuv444)), PixelFormat::y444);
  EXPECT_EQ(format(factors_of(Sampling::gray)), PixelFormat::gray8);
  EXPECT_EQ(format({{2, 2}, {1, 2}, {1, 2}}), PixelFormat::y42b);
}

TEST(Probe, NamesTheSamplingAndSeesSeparateScans) {
  for (const Sampling sampling : all_samplings) {
    EXPECT_EQ(probe(sample({.factors = factors_of(sampling)}))->sampling, sampling);
  }
  EXPECT_EQ(probe(sample({.factors = {{2, 2}, {1, 2}, {1, 2}}}))->sampling, Sampling::yuv422);
  EXPECT_EQ(probe(sample({.factors = {{2, 2}, {2, 1}, {1, 1}}}))->sampling, std::nullopt);
  EXPECT_FALSE(probe(sample({.scan_sizes = {1, 2}}))->interleaved);
}

TEST(Probe, RefusesMorePixelsThanItsLimit) {
  EXPECT_TRUE(succeeded(probe(sample(), 33 * 17)));
  EXPECT_TRUE(
      failed_with(probe(sample(), 33 * 17 - 1), ErrorKind::over_limit, "(max-pixels) of 560"));
  EXPECT_TRUE(
      failed_with(probe_with(0xC0, 5, {0xFF, 0, 0xFF, 0}), ErrorKind::over_limit, "65280x65280"));
}

TEST(Probe, GivesTheCoding) {
  EXPECT_EQ(probe(sample({.progressive = true}))->coding, Coding::progressive);
  EXPECT_EQ(probe(sample({.arithmetic = true}))->coding, Coding::arithmetic);
}

TEST(Probe, NamesTheKindsThatItDoesNotDecode) {
  constexpr auto unsupported = ErrorKind::unsupported;
  EXPECT_TRUE(failed_with(probe_with(0xC0, 1, {0xC3}), unsupported, "lossless"));
  EXPECT_TRUE(failed_with(probe_with(0xC0, 1, {0xC5}), unsupported, "hierarchical"));
  EXPECT_TRUE(failed_with(probe_with(0xC0, 1, {0xF7}), unsupported, "JPEG-LS"));
  EXPECT_TRUE(failed_with(probe_with(0xC0, 4, {12}), unsupported, "12-bit"));
  EXPECT_TRUE(failed_with(probe_with(0xC0, 5, {0, 0}), unsupported, "DNL"));
}

TEST(Probe, NamesWhatIsWrongWithAHeader) {
  constexpr auto corrupt = ErrorKind::corrupt;
  EXPECT_TRUE(failed_with(probe_with(0xD8, 0, {0x89, 'P'}), corrupt, "not a JPEG"));
  EXPECT_TRUE(failed_with(probe_with(0xE0, 1, {0x42}), corrupt, "stray marker FF42"));
  EXPECT_TRUE(failed_with(probe_with(0xC0, 7, {0, 0}), corrupt, "empty frame"));
  EXPECT_TRUE(failed_with(probe_with(0xC0, 11, {0x02}), corrupt, "sampling factors 0x2"));
  EXPECT_TRUE(failed_with(probe_with(0xC0, 11, {0x44}), corrupt, "more than 10 blocks"));
  EXPECT_TRUE(failed_with(probe_with(0xC0, 12, {3}), corrupt, "quantisation table 3"));
  EXPECT_TRUE(failed_with(probe_with(0xC0, 2, {0, 9}), corrupt, "FFC0 has the wrong length"));
  EXPECT_TRUE(failed_with(probe_with(0xC4, 5, {1, 0}), corrupt, "too many codes"));
  EXPECT_TRUE(failed_with(probe_with(0xC4, 21, {16}), corrupt, "symbol 16"));
  EXPECT_TRUE(failed_with(probe_with(0xDA, 6, {0x20}), corrupt, "DC Huffman table 2"));
}

TEST(Probe, RefusesAFewBytesThatClaimAVastPicture) {
  EXPECT_TRUE(
      failed_with(probe_with(0xC0, 5, {0x3F, 0, 0x3F, 0}), ErrorKind::truncated, "16128x16128"));
  EXPECT_TRUE(failed_with(probe(resized(sample({.progressive = true}), 16384, 16384)),
                          ErrorKind::truncated, "cannot hold 16384x16384"));
  EXPECT_TRUE(failed_with(probe(resized(sample({.arithmetic = true}), 16384, 8704)),
                          ErrorKind::over_limit, "8 blocks a byte"));
}

TEST(Probe, CountsScansAsLibjpegWould) {
  EXPECT_TRUE(succeeded(probe(with_empty_scans(8, 8, 256))));
  const Bytes many = with_empty_scans(8, 8, 257);
  const auto with = [&](const Bytes& bytes) {
    Bytes jpeg = many;
    jpeg.insert(jpeg.begin() + scan_offset(jpeg) + 1, bytes.begin(), bytes.end());
    return probe(jpeg);
  };
  // An EOI in a comment ends nothing, and libjpeg gives a reserved marker no length.
  for (const Bytes& cover : {Bytes{}, {0xFF, 0xFE, 0, 4, 0xFF, 0xD9}, {0xFF, 0x02, 0x7F, 0}}) {
    EXPECT_TRUE(failed_with(with(cover), ErrorKind::over_limit, "256 scans"));
  }
  EXPECT_TRUE(succeeded(with({0xFF, 0xD9})));
}

TEST(Probe, RefusesScansThatCostFarMoreThanTheirBytes) {
  EXPECT_TRUE(failed_with(probe(with_empty_scans(4096, 2304, 200)), ErrorKind::over_limit,
                          "scans cover 29491200 blocks"));
  EXPECT_TRUE(failed_with(probe(with_empty_scans(4096, 2304, 2, true)), ErrorKind::over_limit,
                          "scans cover 294912 blocks"));
}

TEST(Probe, AcceptsBlankPicturesWithTheUsualScans) {
  const std::vector<Factors> four(4, {1, 1});
  EXPECT_TRUE(
      succeeded(probe(resized(sample({.factors = four, .progressive = true}), 4096, 2304))));
  EXPECT_TRUE(succeeded(probe(resized(sample({.arithmetic = true}), 1920, 1080))));
  const Picture blank(PixelFormat::gray8, 4096, 2400);
  EXPECT_TRUE(succeeded(probe(reference_encode(blank, {.progressive = true}))));
}

}  // namespace
}  // namespace gpujpeg::test
