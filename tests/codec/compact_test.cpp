// The compact tuning. No other encoder writes its bytes, so the backends are held to each other,
// and the pass to a plain version of itself.
#include <cmath>

#include "codec/plan/tuning.hpp"
#include "codec/syntax/tables.hpp"
#include "gpujpeg/ticket.hpp"
#include "tests/codec/fixture.hpp"

namespace gpujpeg::test {
namespace {

using cuda::block_size;
using cuda::Rung;

double error_of(const Bytes& jpeg, const Picture& rgb) {
  const Bytes decoded = reference_rgb(jpeg);
  const Bytes source = rgb.interleaved();
  double squares = 0;
  for (std::size_t at = 0; at < source.size(); ++at)
    squares += (decoded.at(at) - source[at]) * (decoded[at] - source[at]);
  return std::sqrt(squares / static_cast<double>(source.size()));
}

class Compact : public CodecTest {
 protected:
  Bytes compact(const Picture& picture, const EncodeSettings& settings,
                Memory memory = Memory::host) {
    const DeviceCopy copy(*device_, picture, memory);
    const Result<Buffer> jpeg = encoder_->encode(copy.image(), Tuning::compact, settings);
    EXPECT_TRUE(succeeded(jpeg));
    return jpeg ? bytes_of(*jpeg) : Bytes();
  }

  Bytes on_cpu(const Picture& picture, const EncodeSettings& settings) {
    return bytes_of(*cpu_encoder_.encode(picture.image(), Tuning::compact, settings));
  }

  static Picture random_picture(Random& random) {
    Picture picture(random.among(pixel_formats()).format, random.between(1, 200),
                    random.between(1, 120), Spacing::random(random));
    paint(picture, random.among(all_patterns), random);
    return picture;
  }

  static EncodeSettings varied_settings(Random& random) {
    return {.quality = random.among({1, 30, 60, 85, 95, 98, 100}),
            .sampling = random.among(all_samplings),
            .restart_interval = random.among({0, 1, 3, 16}),
            .interleaved = !random.one_in(5),
            .optimize_huffman = random.one_in(4)};
  }

  Encoder cpu_encoder_ = *Encoder::create(Device::cpu());
};

TEST_P(Compact, AnyPictureGivesTheSameBytesOnBothBackends) {
  for (int seed = 0; seed < rounds(120) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random = seeded(seed);
    const Picture picture = random_picture(random);
    const FormatInfo& format = format_info(picture.image().format);
    EncodeSettings settings = varied_settings(random);
    const bool has_color = settings.sampling != Sampling::gray;
    settings.alpha = has_color && format.has_alpha && random.one_in(2);
    if (has_color && format.is_rgb && random.one_in(4)) settings.stored_colors = StoredColors::rgb;
    const Bytes jpeg = compact(picture, settings, random_memory(random));
    EXPECT_TRUE(same_bytes(jpeg, on_cpu(picture, settings)));
    Picture decoded(PixelFormat::rgb, picture.width(), picture.height());
    EXPECT_TRUE(succeeded(decode(jpeg, decoded)));
  }
}

TEST_P(Compact, AnyBudgetHoldsAndBothBackendsChooseAlike) {
  for (int seed = 0; seed < rounds(60) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random = seeded(seed);
    const Picture picture = random_picture(random);
    EncodeSettings settings = varied_settings(random);
    settings.previous_quality = random.between(0, 400) / 4.0;
    settings.max_bytes = 5000 + random.between(0, random.among({0, 1000, 20000}));
    const Bytes jpeg = compact(picture, settings, random_memory(random));
    EXPECT_LE(jpeg.size(), settings.max_bytes);
    EXPECT_TRUE(same_bytes(jpeg, on_cpu(picture, settings)));
  }
}

TEST_P(Compact, VideoFillsABudgetThatChanges) {
  const int width = is_emulated() ? 640 : 3840;
  const int height = is_emulated() ? 480 : 2160;
  std::vector<Picture> scenes = photographs(std::min(width, 1920), std::min(height, 1080));
  scenes.push_back(painted(PixelFormat::i420, width, height, Pattern::scene));
  EncodeSettings settings{.quality = 100};
  for (const Picture& scene : scenes) {
    for (const int pixels_per_byte : {6, 6, 20}) {
      settings.max_bytes = scene.width() * scene.height() / pixels_per_byte;
      const Bytes jpeg = compact(scene, settings);
      EXPECT_LE(jpeg.size(), settings.max_bytes);
      EXPECT_GE(10 * jpeg.size(), 9 * settings.max_bytes) << encoder_->quality();
      EXPECT_TRUE(same_bytes(jpeg, on_cpu(scene, settings)));
      settings.previous_quality = encoder_->quality();
    }
  }
}

TEST_P(Compact, PhotographsHaveLessErrorInTheSameBytes) {
  const std::vector<Picture> photos = photographs(640, 480);
  if (photos.empty()) GTEST_SKIP() << "GPUJPEG_TEST_DATA has no photos/";
  for (const Picture& photo : photos) {
    const Bytes exact = *encode(photo, {});
    const Bytes jpeg = compact(photo, {.quality = 100, .max_bytes = exact.size()});
    EXPECT_LT(error_of(jpeg, photo), 0.97 * error_of(exact, photo));
  }
}

TEST_P(Compact, TheTopQualityLosesNoMoreThanRoundingDoes) {
  for (const Pattern pattern : all_patterns) {
    const Picture picture = painted(PixelFormat::rgb, 64, 48, pattern);
    const EncodeSettings settings{.quality = 100, .sampling = Sampling::yuv444};
    EXPECT_LE(error_of(compact(picture, settings), picture),
              error_of(*encode(picture, settings), picture) + 0.05);
  }
}

TEST_P(Compact, BoostedChromaStopsAtTheLargestLevel) {
  Picture checks(PixelFormat::rgb, 32, 32);
  for (int at = 0; at < 32 * 32; ++at) {
    const auto [y, x] = std::div(at, 32);
    const bool is_blue = (x / 2 + y / 2) % 2 == 1;
    checks.at(0, x, y) = checks.at(1, x, y) = is_blue ? 0 : 255;
    checks.at(2, x, y) = is_blue ? 255 : 0;
  }
  const EncodeSettings settings{.quality = 100, .max_bytes = 100'000};
  const Bytes jpeg = compact(checks, settings);
  EXPECT_TRUE(same_bytes(jpeg, on_cpu(checks, settings)));
  EXPECT_LT(error_of(jpeg, checks), 1.02 * error_of(*encode(checks, settings), checks));
}

TEST_P(Compact, ABatchMayMixTheTunings) {
  const Picture picture = painted(PixelFormat::rgb, 70, 50, Pattern::scene);
  const gjc_image image = detail::c_image(picture.image());
  std::array<gjc_encode_options, 4> options{};
  std::array<gjc_encode_item, 4> items{};
  for (int at = 0; at < 4; ++at) {
    options[at].size = at == 3 ? offsetof(gjc_encode_options, tuning) : sizeof options[at];
    options[at].tuning = at;
    items[at] = {sizeof items[at], &image, &options[at]};
  }
  gjc_ticket* handle = nullptr;
  gjc_encode(encoder_->handle(), items.data(), items.size(), GJC_NO_STREAM, &handle);
  const EncodeTicket ticket(handle);
  EXPECT_TRUE(same_bytes(encode(picture, {}), bytes_of(ticket.result(0)->jpeg)));
  EXPECT_TRUE(same_bytes(bytes_of(ticket.result(1)->jpeg), on_cpu(picture, {})));
  EXPECT_TRUE(failed_with(ticket.result(2), ErrorKind::invalid_argument, "no tuning 2"));
  EXPECT_TRUE(same_bytes(encode(picture, {}), bytes_of(ticket.result(3)->jpeg)));
}

INSTANTIATE_FOR_BACKENDS(Compact);

using Levels = std::array<int, block_size>;

int ac_bits_of(const Levels& levels, const cuda::SymbolCosts& costs) {
  int bits = 0;
  int run = 0;
  for (const int level : std::span(levels).subspan(1)) {
    if (level != 0) bits += costs.after_zeros(run, cuda::size_of(level));
    run = level != 0 ? 0 : run + 1;
  }
  return bits + (run != 0 ? costs.ac[0][0] : 0);
}

TEST(Pruning, LowersJustTheLevelsWhoseBitsAreWorthMoreThanTheirError) {
  for (int seed = 0; seed < 2000 && !HasFailure(); ++seed) {
    Random random(seed);
    const cuda::SymbolCosts& costs = detail::standard_costs()[seed % 2];
    cuda::Quantizers quantizers{.of = {}, .pruning = cuda::Quantizers::full_pruning};
    std::ranges::fill(quantizers.of[0], cuda::quantizer_for(16));
    cuda::RawBlock<Levels> block{.coefficients = {}, .nonzero = {}, .bit_worth = seed};
    Levels expected{};
    for (int index = 1; index < block_size; ++index) {
      if (!random.one_in(1 + seed % 30)) continue;
      block.coefficients[index] = random.between(8, random.among({23, 70, 3000}));
      expected[index] = (block.coefficients[index] + 8) / 16;
      block.nonzero.set(index);
    }
    for (int index = block_size - 1; index > 0; --index) {
      if (expected[index] == 0) continue;
      Levels lower = expected;
      const double excess = block.coefficients[index] / 16.0 - lower[index]--;
      const int saved = ac_bits_of(expected, costs) - ac_bits_of(lower, costs);
      if (2 * excess + 1 < saved * seed / 4096.0) expected = lower;
    }
    Levels levels{};
    const auto pruned =
        block.prune(quantizers, 0, costs, [&](int index, int level) { levels[index] = level; });
    EXPECT_EQ(levels, expected) << seed;
    EXPECT_EQ(pruned.ac_bits, ac_bits_of(expected, costs)) << seed;
  }
}

TEST(CompactTables, NeverGetCoarserAsTheRungRises) {
  const cuda::Ladder& ladder = syntax::compact_ladder(true, true);
  for (int rung = 0; rung < Rung::of(100).index; ++rung) {
    for (int at = 0; at < 2 * block_size; ++at) {
      ASSERT_LE(ladder.quantizer({rung}, at % 2, at / 2),
                ladder.quantizer({rung + 1}, at % 2, at / 2));
    }
  }
}

// A receiver of any release makes them from their rung.
TEST(CompactTables, StayAsTheyWereReleased) {
  std::uint32_t hash = 0;
  for (int rung = Rung::of(1).index; rung <= Rung::of(100).index; ++rung) {
    for (int at = 0; at < 2 * block_size; ++at)
      hash = 31 * hash + syntax::compact_ladder().step({rung}, at % 2, at / 2);
  }
  EXPECT_EQ(hash, 1976200688U);
}

}  // namespace
}  // namespace gpujpeg::test
