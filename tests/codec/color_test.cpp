#include "tests/codec/fixture.hpp"

namespace gpujpeg::test {
namespace {

constexpr std::array matrices{Matrix::bt601, Matrix::bt709, Matrix::bt2020, Matrix::smpte240m,
                              Matrix::fcc};

class Color : public CodecTest {
 protected:
  static Picture random_picture(Random& random, std::span<const FormatInfo> formats, int width,
                                int height) {
    Picture picture(random.among(formats).format, width, height, Spacing::random(random));
    picture.color = {random.among(matrices), random.among({Range::limited, Range::full})};
    return picture;
  }

  // Squares of one colour, a whole MCU each, pass through a JPEG of quality 100 unchanged.
  static void paint_squares(Picture& picture, Random& random) {
    for (int channel = 0; channel < picture.channels(); ++channel) {
      for (int left = 0; left < picture.width(); left += 16) {
        const int level =
            random.among({0, 16, 235, 255, random.between(0, 255), random.between(0, 255)});
        for (int at = 0; at < 256; ++at) picture.at(channel, left + at % 16, at / 16) = level;
      }
    }
  }

  static void expect_converted(const Picture& from, const Picture& to) {
    // A grey picture is luma alone, whatever matrix it is labelled with.
    const auto meaning = [](const Picture& picture) {
      const Matrix matrix = picture.channels() == 1 ? Matrix::bt601 : picture.color.matrix;
      return Meaning{picture.info().is_rgb, {matrix, picture.color.range}};
    };
    for (int x = 8; x < from.width(); x += 16) {
      const auto exact =
          reference_color({1. * from.at(0, x, 8), 1. * from.at(1, x, 8), 1. * from.at(2, x, 8)},
                          meaning(from), meaning(to));
      for (int channel = 0; channel < to.channels(); ++channel) {
        ASSERT_NEAR(to.at(channel, x, 8), exact[channel], 0.51)
            << from.info().name << " to " << to.info().name << ", channel " << channel;
      }
    }
  }
};

TEST_P(Color, EncoderRoundsTheExactConversion) {
  Decoder on_cpu = *Decoder::create(Device::cpu());
  for (int seed = 0; seed < rounds(60); ++seed) {
    Random random = seeded(seed);
    Picture source = random_picture(random, eight_bit_formats(), 256, 16);
    paint_squares(source, random);
    const auto jpeg = encode(source, {100, Sampling::yuv420, 0}, random_memory(random));
    ASSERT_TRUE(succeeded(jpeg));
    Picture stored(PixelFormat::i420, 256, 16);
    ASSERT_TRUE(succeeded(on_cpu.decode(*jpeg, stored.image())));
    expect_converted(source, stored);
  }
}

TEST_P(Color, TenBitInputIsRoundedOnce) {
  for (int seed = 0; seed < rounds(60); ++seed) {
    Random random = seeded(seed);
    Picture source(random.among({PixelFormat::p010, PixelFormat::v210}), random.between(1, 20), 4,
                   Spacing::random(random));
    source.color = {random.among(matrices), Range::limited};
    std::array<double, 3> levels{};
    for (int channel = 0; channel < 3; ++channel) {
      const int value = random.between(0, 1023);
      levels[channel] = value / 4.0;
      for (int at = 0; at < source.width() * 4; ++at)
        source.set_ten_bits(channel, at / 4, at % 4, value);
    }
    const auto jpeg = encode(source, {100, Sampling::yuv420, 0}, random_memory(random));
    ASSERT_TRUE(succeeded(jpeg));
    const Bytes stored = reference_yuv_repeated(*jpeg);
    const auto exact = reference_color(levels, {false, source.color}, {false, {}});
    for (std::size_t at = 0; at < stored.size(); ++at) ASSERT_NEAR(stored[at], exact[at % 3], 0.52);
  }
}

TEST_P(Color, HeadersSayWhatTheSamplesMean) {
  const auto spiff = [](std::uint8_t space) {
    Bytes segment{0xFF, 0xE8, 0, 32, 'S', 'P', 'I', 'F', 'F', 0, 1};
    segment.resize(34);
    segment[22] = space;
    return segment;
  };
  const Bytes comment{0xFF, 0xFE, 0, 12, 'C', 'S', '=', 'I', 'T', 'U', '6', '0', '1', 0};
  Random random = seeded(1);
  Picture stored(PixelFormat::i420, 256, 16);
  paint_squares(stored, random);
  for (const auto& [segment, color] :
       {std::pair{spiff(1), ColorSpace{Matrix::bt709, Range::limited}},
        std::pair{spiff(3), ColorSpace{}},
        std::pair{spiff(4), ColorSpace{Matrix::bt601, Range::limited}},
        std::pair{comment, ColorSpace{Matrix::bt601, Range::limited}}}) {
    Bytes jpeg = reference_encode(stored, {100});
    jpeg.insert(jpeg.begin() + 2, segment.begin(), segment.end());
    stored.color = color;
    EXPECT_EQ(probe(jpeg)->color, color);
    for (const PixelFormat format : {PixelFormat::bgrx, PixelFormat::nv12}) {
      Picture output(format, 256, 16);
      ASSERT_TRUE(succeeded(decode(jpeg, output)));
      expect_converted(stored, output);
    }
  }
}

TEST_P(Color, DecoderRoundsTheExactConversion) {
  for (int seed = 0; seed < rounds(60); ++seed) {
    Random random = seeded(seed);
    Picture stored(PixelFormat::i420, 256, 16);
    paint_squares(stored, random);
    Picture output = random_picture(random, decodable_formats(), 256, 16);
    ASSERT_TRUE(succeeded(decode(reference_encode(stored, {100}), output, random_memory(random))));
    expect_converted(stored, output);
  }
}

TEST_P(Color, ConvertedFramesEqualTheCpuBackends) {
  if (GetParam() == "cpu") GTEST_SKIP() << "it is the other side of this comparison";
  Encoder cpu_encoder = *Encoder::create(Device::cpu());
  Decoder cpu_decoder = *Decoder::create(Device::cpu());
  for (int seed = 0; seed < rounds(150) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random = seeded(seed);
    Picture source =
        random_picture(random, pixel_formats(), random.between(1, 70), random.between(1, 40));
    paint(source, random.among({Pattern::noise, Pattern::scene}), random);
    const EncodeSettings settings{100, random.among(all_samplings)};
    const Buffer expected = *cpu_encoder.encode(source.image(), settings);
    const Bytes jpeg(expected.bytes().begin(), expected.bytes().end());
    EXPECT_TRUE(same_bytes(encode(source, settings, random_memory(random)), jpeg));

    Picture output = random_picture(random, decodable_formats(), source.width(), source.height());
    Picture twin = output;
    ASSERT_TRUE(succeeded(decode(jpeg, output, random_memory(random))));
    ASSERT_TRUE(succeeded(cpu_decoder.decode(jpeg, twin.image())));
    EXPECT_TRUE(output.planes() == twin.planes());
  }
}

INSTANTIATE_FOR_BACKENDS(Color);

}  // namespace
}  // namespace gpujpeg::test
