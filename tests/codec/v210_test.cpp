// What v210's groups of six pixels add to the tests that every format gets.
#include "gpujpeg/batch.hpp"
#include "tests/codec/fixture.hpp"

namespace gpujpeg::test {
namespace {

constexpr Spacing as_captured{.stride_multiple = 128};
const EncodeSettings finest{100, Sampling::yuv422, 0};

Picture noise(int width, int height, const Spacing& spacing) {
  Picture picture(PixelFormat::v210, width, height, spacing);
  Random random(width);
  for (int at = 0; at < 3 * width * height; ++at)
    picture.set_ten_bits(at % 3, at / 3 % width, at / 3 / width, random.between(0, 1023));
  return picture;
}

Bytes expected_jpeg(const Picture& picture) {
  return reference_encode(picture, {finest.quality, factors_of(finest.sampling)});
}

class V210 : public CodecTest {};

// Groups and blocks line up again after 24 pixels, and padded rows grow after 48.
TEST_P(V210, EqualsLibjpegAtEveryWidthAndAlignment) {
  Random random = seeded(1);
  for (int width = 1; width <= 50; ++width) {
    for (const Spacing& spacing : {as_captured, Spacing{}, Spacing{1, 3, 1}}) {
      const Picture picture = noise(width, 3, spacing);
      ASSERT_TRUE(
          same_bytes(encode(picture, finest, random_memory(random)), expected_jpeg(picture)))
          << "width " << width << ", stride " << picture.image().planes[0].stride_bytes;
    }
  }
}

TEST_P(V210, ADoubledStrideSelectsAField) {
  const Picture frame = noise(100, 18, as_captured);
  const DeviceCopy in_pinned_memory(*device_, frame, Memory::host);
  for (const int parity : {0, 1}) {
    Picture field(PixelFormat::y42b, 100, 9);
    for (int at = 0; at < 3 * 100 * 9; ++at) {
      const auto [channel, x, y] = std::array{at % 3, at / 3 % 100, at / 300};
      field.at(channel, x, y) = frame.at(channel, x, 2 * y + parity);
    }
    for (Image image : {frame.image(), in_pinned_memory.image()}) {
      image.height = field.height();
      image.planes[0].data += parity * image.planes[0].stride_bytes;
      image.planes[0].stride_bytes *= 2;
      EXPECT_TRUE(same_bytes(bytes_of(*encoder_->encode(image, finest)), expected_jpeg(field)));
    }
  }
}

TEST_P(V210, SharesABatchWithOtherFormats) {
  const std::vector pictures{noise(1280, 9, as_captured),
                             painted(PixelFormat::uyvy, 70, 20, Pattern::scene), noise(37, 21, {})};
  const std::vector<EncodeItem> items{
      {pictures[0].image(), finest}, {pictures[1].image(), finest}, {pictures[2].image(), finest}};
  const auto results = *encode_batch({&*encoder_, 1}, items);
  for (std::size_t index = 0; index < pictures.size(); ++index) {
    ASSERT_TRUE(succeeded(results[index]));
    EXPECT_TRUE(same_bytes(bytes_of(*results[index]), expected_jpeg(pictures[index])));
  }
}

TEST_P(V210, NeedsRowsOfWholeGroups) {
  EXPECT_EQ(packed_size(PixelFormat::v210, 1280, 720), 214 * 16 * 720);
  const Picture picture = noise(7, 2, {});
  Image image = picture.image();
  image.planes[0].stride_bytes = 31;
  EXPECT_TRUE(failed_with(encoder_->encode(image, finest), ErrorKind::invalid_argument,
                          "stride of 31 bytes, but its rows take 32"));
}

TEST_P(V210, IsNotWrittenByTheDecoder) {
  Picture picture = noise(12, 2, {});
  EXPECT_TRUE(
      failed_with(decode(expected_jpeg(picture), picture), ErrorKind::invalid_argument, "v210"));
}

INSTANTIATE_FOR_BACKENDS(V210);

}  // namespace
}  // namespace gpujpeg::test
