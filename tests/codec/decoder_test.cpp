#include <algorithm>

#include "gpujpeg/ticket.hpp"
#include "tests/codec/fixture.hpp"

namespace gpujpeg::test {
namespace {

const std::vector<std::vector<Factors>> unusual_factors{
    {{1, 2}, {1, 1}, {1, 1}},         {{4, 1}, {1, 1}, {1, 1}},
    {{2, 2}, {1, 2}, {1, 2}},         {{2, 2}, {2, 1}, {1, 2}},
    {{1, 1}, {2, 2}, {2, 2}},         {{4, 2}, {1, 1}, {1, 1}},
    {{1, 3}, {1, 1}, {1, 1}},         {{2, 2}},
    {{1, 1}, {1, 1}, {1, 1}, {1, 1}}, {{2, 2}, {1, 1}, {1, 1}, {2, 2}},
    {{2, 1}, {1, 1}, {1, 1}, {1, 1}}};

ReferenceSettings random_settings(Random& random) {
  const Sampling sampling =
      random.among({Sampling::yuv420, Sampling::yuv422, Sampling::yuv444, Sampling::gray});
  ReferenceSettings settings{
      .quality = random.one_in(4) ? 100 : random.between(1, 100),
      .factors = random.one_in(4) ? random.among(unusual_factors) : factors_of(sampling),
      .restart_interval = random.among({0, 0, 0, 1, 2, 8, random.between(1, 100)}),
      .optimize_huffman = random.one_in(2),
      .share_huffman_tables = random.one_in(8),
      .progressive = random.one_in(12),
      .arithmetic = random.one_in(12)};
  settings.optimize_huffman &= !settings.arithmetic;
  settings.as_rgb = settings.factors.size() > 1 && random.one_in(6);
  for (int left = random.one_in(4) ? static_cast<int>(settings.factors.size()) : 0; left > 0;) {
    left -= settings.scan_sizes.emplace_back(random.between(1, left));
  }
  return settings;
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
  if (settings.as_rgb || settings.factors.size() == 4) return std::nullopt;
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
  for (int seed = 0; seed < rounds(600) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random = seeded(seed);
    const int longest = random.among({6, 20, 70, 160});
    const Picture source = painted(PixelFormat::rgb, random.between(1, longest),
                                   random.between(1, longest), random.among(all_patterns), seed);
    const ReferenceSettings settings = random_settings(random);
    const Bytes jpeg = reference_encode(source, settings);

    Picture picture(random.among(decodable_formats()).format, source.width(), source.height(),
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

TEST_P(Decode, AFourthComponentCanBeAlpha) {
  const Picture source = painted(PixelFormat::rgb, 37, 20, Pattern::scene);
  Bytes jpeg = reference_encode(
      source, {.quality = 100, .factors = std::vector<Factors>(4, {1, 1}), .as_rgb = true});
  for (int index = 0; index < 4; ++index) {
    jpeg[find_marker(jpeg, 0xC0) + 10 + 3 * index] = "RGBA"[index];
    jpeg[find_marker(jpeg, 0xDA) + 5 + 2 * index] = "RGBA"[index];
  }
  EXPECT_EQ(probe(jpeg)->format, PixelFormat::rgba);
  for (const PixelFormat format : {PixelFormat::abgr, PixelFormat::xbgr}) {
    Picture picture(format, 37, 20, {16});
    ASSERT_TRUE(succeeded(decode(jpeg, picture)));
    for (int at = 0; at < 37 * 20; ++at) {
      const std::uint8_t* blue = &picture.at(2, at % 37, at / 37);
      ASSERT_NEAR(blue[0], source.at(2, at % 37, at / 37), 1);
      ASSERT_NEAR(blue[-1], format == PixelFormat::abgr ? source.at(0, 36 - at % 37, at / 37) : 255,
                  1);
    }
  }
}

TEST_P(Decode, RgbComponentsBecomeVideo) {
  const Picture source = painted(PixelFormat::rgb, 32, 16, Pattern::noise);
  const Bytes jpeg = reference_encode(
      source, {.quality = 90, .factors = factors_of(Sampling::yuv444), .as_rgb = true});
  Picture rgb(PixelFormat::rgb, 32, 16);
  rgb.planes()[0] = reference_rgb(jpeg);
  Picture picture(PixelFormat::i420, 32, 16);
  ASSERT_TRUE(succeeded(decode(jpeg, picture)));
  // The two make the same JPEG only if libjpeg would have converted and subsampled alike.
  EXPECT_TRUE(same_bytes(reference_encode(picture, {100}), reference_encode(rgb, {100})));
}

TEST_P(Decode, ReadsPinnedBytesAtAnyAlignment) {
  const Bytes jpeg =
      reference_encode(painted(PixelFormat::rgb, 150, 90, Pattern::noise), {.restart_interval = 1});
  for (std::size_t offset = 0; offset < 16; ++offset) {
    const Buffer pinned = *device_->allocate(Memory::host, offset + jpeg.size());
    std::ranges::copy(jpeg, pinned.data() + offset);
    Picture picture(PixelFormat::rgb, 150, 90);
    ASSERT_TRUE(succeeded(decoder_->decode(pinned.bytes().subspan(offset), picture.image())));
    EXPECT_TRUE(same_bytes(picture.planes()[0], reference_rgb(jpeg)));
  }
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
  expect_same_picture("an empty APPn", [&](Bytes& jpeg) { insert(jpeg, 2, {0xFF, 0xE5, 0, 0}); });
  expect_same_picture("an older frame's tail", [&](Bytes& jpeg) {
    insert(jpeg, jpeg.size() - 2, Bytes(clean.end() - 60, clean.end() - 2));
  });
  for (int seed = 0; seed < rounds(60); ++seed) {
    Random random = seeded(seed);
    expect_same_picture("any spare bytes", [&](Bytes& jpeg) {
      for (const std::uint8_t code : {0xD0, 0xD1, 0xD2, 0xD3, 0xD4, 0xD5, 0xD6, 0xD9}) {
        Bytes spare(random.between(1, seed % 2 == 0 ? 9 : 300));
        for (std::uint8_t& byte : spare) byte = seed % 2 == 0 ? random.between(0, 254) : 0;
        insert(jpeg, find_marker(jpeg, code), spare);
      }
    });
  }
  expect_same_picture("no DHT", [](Bytes& jpeg) {
    jpeg.erase(jpeg.begin() + find_marker(jpeg, 0xC4), jpeg.begin() + find_marker(jpeg, 0xDD));
  });
}

// Zeros read as blocks, and can lose the true track just where the scan seems to be complete.
TEST_P(Decode, ZerosBeforeTheLastRestartMarkerDoNotHideTheLastInterval) {
  for (int seed = 0; seed < rounds(24); ++seed) {
    SCOPED_TRACE(seed);
    Random random = seeded(seed);
    const Picture source = painted(PixelFormat::gray8, 24, 8, Pattern::noise, seed);
    const Bytes clean =
        reference_encode(source, {.factors = factors_of(Sampling::gray), .restart_interval = 1});
    Bytes jpeg = clean;
    jpeg.insert(jpeg.begin() + find_marker(jpeg, 0xD1), random.between(30, 400), 0);
    decoder_ = *Decoder::create(*device_);  // One that has lost a track stays cautious.
    Picture picture(PixelFormat::rgb, 24, 8);
    ASSERT_TRUE(succeeded(decode(jpeg, picture)));
    ASSERT_TRUE(same_bytes(picture.planes()[0], reference_rgb(clean)));
  }
}

TEST_P(Decode, IgnoresRowsThatTheFrameHeaderLeavesOut) {
  Bytes jpeg = reference_encode(painted(PixelFormat::rgb, 80, 48, Pattern::scene),
                                {.factors = factors_of(Sampling::yuv422)});
  jpeg[find_marker(jpeg, 0xC0) + 6] = 40;
  expect_rgb(jpeg);
}

TEST_P(Decode, RefusesAPictureOfAnotherSize) {
  const Bytes jpeg = reference_encode(painted(PixelFormat::rgb, 16, 16, Pattern::scene), {});
  Picture picture(PixelFormat::i420, 16, 15);
  EXPECT_TRUE(failed_with(decode(jpeg, picture), ErrorKind::invalid_argument, "16x15"));
  EXPECT_TRUE(failed_with(decoder_->collect(), ErrorKind::invalid_argument, "no frame"));
}

TEST_P(Decode, HeadersThatRepeatChangeNothing) {
  const Bytes first = reference_encode(painted(PixelFormat::rgb, 40, 24, Pattern::scene, 1), {});
  const Bytes second = reference_encode(painted(PixelFormat::rgb, 40, 24, Pattern::noise, 2), {});
  const Bytes other =
      reference_encode(painted(PixelFormat::rgb, 40, 24, Pattern::scene, 3), {.quality = 84});
  Picture picture(PixelFormat::rgb, 40, 24);
  for (const Bytes* jpeg : {&first, &second, &other, &first, &first}) {
    EXPECT_TRUE(succeeded(decode(*jpeg, picture)));
    EXPECT_TRUE(same_bytes(picture.planes()[0], reference_rgb(*jpeg)));
  }

  const DecodeItem item{first, picture.image()};
  EXPECT_TRUE(failed_with(submit_and_wait(*decoder_, {&item, 1}, {.max_pixels = 99})->wait(),
                          ErrorKind::over_limit, "max-pixels"));
  for (const std::size_t size :
       {scan_offset(first) + 1, scan_offset(first), scan_offset(first) - 1}) {
    EXPECT_TRUE(failed_with(decoder_->decode(std::span(first).first(size), picture.image()),
                            ErrorKind::truncated, ""));
  }
}

INSTANTIATE_FOR_BACKENDS(Decode);

}  // namespace
}  // namespace gpujpeg::test
