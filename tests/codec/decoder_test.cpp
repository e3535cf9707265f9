#include <algorithm>

#include "tests/codec/fixture.hpp"

namespace gpujpeg::test {
namespace {

const std::vector<std::vector<Factors>> unusual_factors{
    {{1, 2}, {1, 1}, {1, 1}}, {{4, 1}, {1, 1}, {1, 1}},
    {{2, 2}, {1, 2}, {1, 2}}, {{2, 2}, {2, 1}, {1, 2}},
    {{1, 1}, {2, 2}, {2, 2}}, {{4, 2}, {1, 1}, {1, 1}},
    {{1, 3}, {1, 1}, {1, 1}}, {{2, 2}}};

ReferenceSettings random_settings(Random& random) {
  const Sampling sampling =
      random.among({Sampling::yuv420, Sampling::yuv422, Sampling::yuv444, Sampling::gray});
  return {.quality = random.one_in(4) ? 100 : random.between(1, 100),
          .factors = random.one_in(4) ? random.among(unusual_factors) : factors_of(sampling),
          .restart_interval = random.among({0, 0, 0, 1, 2, 8, random.between(1, 100)}),
          .optimize_huffman = random.one_in(2),
          .share_huffman_tables = random.one_in(8)};
}

class Decode : public CodecTest {
 protected:
  void expect_rgb(const Bytes& jpeg) {
    const auto info = probe(jpeg);
    ASSERT_TRUE(succeeded(info));
    Picture picture(PixelFormat::rgb, info->width, info->height);
    ASSERT_TRUE(succeeded(decode(jpeg, picture)));
    EXPECT_TRUE(same_bytes(picture.planes()[0], reference_rgb(jpeg)));
  }
};

// What libjpeg says that a picture of this format holds, where it has a say.
std::optional<Bytes> expected_pixels(const Bytes& jpeg, const FormatInfo& format,
                                     const ReferenceSettings& settings) {
  if (format.is_rgb) return reference_rgb(jpeg);
  if (format.sampling == Sampling::yuv444 || settings.factors.size() == 1)
    return reference_yuv(jpeg);
  const auto same = [](Factors a, Factors b) { return a.across == b.across && a.down == b.down; };
  if (std::ranges::equal(settings.factors, factors_of(format.sampling), same)) {
    return reference_yuv_repeated(jpeg);
  }
  if (format.sampling != Sampling::gray) return std::nullopt;
  Bytes pixels = reference_yuv(jpeg);
  for (std::size_t at = 0; at < pixels.size(); at += 3) pixels[at + 1] = pixels[at + 2] = 128;
  return pixels;
}

TEST_P(Decode, EqualsLibjpegOnRandomCases) {
  Decoder on_cpu = *Decoder::create(Device::cpu());
  for (int seed = 0; seed < rounds(400) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random = seeded(seed);
    const int longest = random.among({6, 20, 70, 160});
    const Picture source = painted(PixelFormat::rgb, random.between(1, longest),
                                   random.between(1, longest), random.among(all_patterns), seed);
    const ReferenceSettings settings = random_settings(random);
    const Bytes jpeg = reference_encode(source, settings);

    Picture picture(random.among(pixel_formats()).format, source.width(), source.height(),
                    Spacing::random(random));
    Picture twin = picture;
    ASSERT_TRUE(succeeded(decode(jpeg, picture, random_memory(random))));
    if (const auto expected = expected_pixels(jpeg, picture.info(), settings)) {
      EXPECT_TRUE(same_bytes(picture.interleaved(), *expected)) << picture.info().name;
    }
    // This covers the other samplings, the spare bytes of a pixel and the gaps between rows.
    ASSERT_TRUE(succeeded(on_cpu.decode(jpeg, twin.image())));
    EXPECT_TRUE(picture.planes() == twin.planes()) << picture.info().name;
  }
}

TEST_P(Decode, LeavesGapsAloneAndMakesAlphaOpaque) {
  const Bytes jpeg = reference_encode(painted(PixelFormat::rgb, 11, 2, Pattern::scene), {});
  Picture picture(PixelFormat::argb, 11, 2, {64});
  ASSERT_TRUE(succeeded(decode(jpeg, picture)));
  const Bytes& bytes = picture.planes()[0];
  for (int x = 0; x < 11; ++x) EXPECT_EQ(bytes[4 * x], 255);
  EXPECT_EQ(Bytes(&bytes[44], &bytes[64]), Bytes(20, Picture::gap_byte));
}

TEST_P(Decode, AveragesChromaForACoarserFormat) {
  const Picture source = painted(PixelFormat::rgb, 40, 24, Pattern::noise);
  for (const Sampling sampling : {Sampling::yuv444, Sampling::yuv422}) {
    const Bytes jpeg = reference_encode(source, {95, factors_of(sampling)});
    const Bytes full = reference_yuv_repeated(jpeg);
    Picture picture(PixelFormat::nv12, 40, 24);
    ASSERT_TRUE(succeeded(decode(jpeg, picture)));
    for (int y = 0; y < 24; y += 2) {
      for (int x = 0; x < 40; x += 2) {
        const auto cr = [&](int right, int down) {
          return full[3 * (40 * (y + down) + x + right) + 2];
        };
        ASSERT_NEAR(picture.at(2, x, y), (cr(0, 0) + cr(1, 0) + cr(0, 1) + cr(1, 1)) / 4.0, 0.5);
      }
    }
  }
}

TEST_P(Decode, FollowsTheTruePathAcrossManyTiles) {
  for (int seed = 0;
       const Pattern pattern : {Pattern::scene, Pattern::letterbox, Pattern::stripes}) {
    const Picture source = painted(PixelFormat::rgb, 800, 400, pattern);
    for (const ReferenceSettings& settings :
         {ReferenceSettings{.restart_interval = 50}, ReferenceSettings{.optimize_huffman = true},
          ReferenceSettings{.share_huffman_tables = true}}) {
      seeded(seed++);
      expect_rgb(reference_encode(source, settings));
    }
  }
}

TEST_P(Decode, NoiseInAFlatFrameCrowdsTheGuessesButDecodes) {
  Picture source = painted(PixelFormat::y444, 512, 512, Pattern::flat);
  Random random = seeded(1);
  for (int at = 0; at < 3 * 512 * 32; ++at) {
    source.at(at % 3, at / 3 % 512, 100 + at / (3 * 512)) = random.between(0, 255);
  }
  expect_rgb(reference_encode(source, {.quality = 100}));
}

TEST_P(Decode, EqualsLibjpegAtVideoSizes) {
  expect_rgb(reference_encode(painted(PixelFormat::rgb, 1920, 1080, Pattern::scene), {}));
  if (is_emulated()) return;
  for (const Pattern pattern : all_patterns) {
    const Picture source = painted(PixelFormat::rgb, 3840, 2160, pattern);
    expect_rgb(reference_encode(source, {.quality = 100, .optimize_huffman = true}));
    expect_rgb(reference_encode(source, {.restart_interval = 240}));
  }
}

TEST_P(Decode, ToleratesWhatCamerasAddAndLeaveOut) {
  const Bytes clean =
      reference_encode(painted(PixelFormat::rgb, 80, 48, Pattern::scene), {.restart_interval = 2});
  const auto expect_same_picture = [&](const char* habit, const auto& change) {
    Bytes jpeg = clean;
    change(jpeg);
    Picture picture(PixelFormat::rgb, 80, 48);
    EXPECT_TRUE(succeeded(decode(jpeg, picture))) << habit;
    EXPECT_TRUE(same_bytes(picture.planes()[0], reference_rgb(clean))) << habit;
  };
  const auto insert = [](Bytes& jpeg, std::size_t at, const Bytes& bytes) {
    jpeg.insert(jpeg.begin() + at, bytes.begin(), bytes.end());
  };
  expect_same_picture("no EOI", [](Bytes& jpeg) { jpeg.resize(jpeg.size() - 2); });
  expect_same_picture("padding", [](Bytes& jpeg) { jpeg.resize(jpeg.size() + 9000); });
  expect_same_picture("another frame", [&](Bytes& jpeg) { insert(jpeg, jpeg.size(), clean); });
  expect_same_picture("a last restart", [&](Bytes& jpeg) {
    insert(jpeg, jpeg.size() - 2, {0xFF, 0xD7});
  });
  expect_same_picture("fill bytes",
                      [&](Bytes& jpeg) { insert(jpeg, find_marker(jpeg, 0xD1), Bytes(40, 0xFF)); });
  expect_same_picture("spare bytes", [&](Bytes& jpeg) {
    insert(jpeg, find_marker(jpeg, 0xD2), {1, 2, 3, 4, 5});
  });
  expect_same_picture("no DHT", [](Bytes& jpeg) {
    jpeg.erase(jpeg.begin() + find_marker(jpeg, 0xC4), jpeg.begin() + find_marker(jpeg, 0xDD));
  });
}

TEST_P(Decode, RefusesAPictureOfAnotherSize) {
  const Bytes jpeg = reference_encode(painted(PixelFormat::rgb, 16, 16, Pattern::scene), {});
  Picture picture(PixelFormat::i420, 16, 15);
  EXPECT_TRUE(failed_with(decode(jpeg, picture), ErrorKind::invalid_argument, "16x15"));
  EXPECT_TRUE(failed_with(decoder_->collect(), ErrorKind::invalid_argument, "no frame"));
}

INSTANTIATE_FOR_BACKENDS(Decode);

}  // namespace
}  // namespace gpujpeg::test
