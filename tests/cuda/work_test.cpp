// How much work the kernels do, counted by the emulator instead of timed.
#include "tests/codec/fixture.hpp"
#include "tests/emulator/emulator.hpp"

namespace gpujpeg::test {
namespace {

class Work : public CodecTest {
 protected:
  emulator::Counters count_decoding(const Bytes& jpeg) {
    const auto info = probe(jpeg);
    Picture picture(info->format, info->width, info->height);
    emulator::run_tiles_in_turn();  // Or a chain would also grow while another tile stalls.
    emulator::counters() = {};
    EXPECT_TRUE(succeeded(decode(jpeg, picture)));
    EXPECT_TRUE(same_bytes(picture.interleaved(), reference_yuv_repeated(jpeg)));
    return emulator::counters();
  }
};

// A survey thread passes two barriers for each piece of its chain. A serial decode of these
// frames would need hundreds, or another try.
TEST_P(Work, RepeatingFramesDecodeInParallel) {
  for (int seed = 0;
       const Pattern pattern : {Pattern::flat, Pattern::letterbox, Pattern::stripes}) {
    for (const Sampling sampling : {Sampling::yuv420, Sampling::yuv422, Sampling::gray}) {
      for (const bool optimize : {false, true}) {
        SCOPED_TRACE(++seed);
        const Picture source = painted(PixelFormat::i420, 1024, 512, pattern, seed);
        const auto counted = count_decoding(reference_encode(
            source, {.factors = factors_of(sampling), .optimize_huffman = optimize}));
        EXPECT_EQ(counted.launches, 4);
        EXPECT_LE(counted.longest_thread_barriers, 2 * 24);
      }
    }
  }
}

TEST_P(Work, ALostTrackIsTriedAgainAndRemembered) {
  Picture source = painted(PixelFormat::y444, 512, 2048, Pattern::flat);
  Random random = seeded(1);
  for (int at = 0; at < 3 * 512 * 64; ++at) {
    source.at(at % 3, at / 3 % 512, 96 + at / (3 * 512)) = random.between(0, 255);
  }
  const Bytes jpeg = reference_encode(source, {.quality = 100, .share_huffman_tables = true});
  EXPECT_GT(count_decoding(jpeg).launches, 4);
  EXPECT_EQ(count_decoding(jpeg).launches, 4);
}

TEST_P(Work, SteadyFramesAllocateNothing) {
  const EncodeSettings settings;
  ASSERT_TRUE(succeeded(encoder_->prepare(Picture(PixelFormat::nv12, 128, 96).image(), settings)));
  for (unsigned seed = 0; seed < 5; ++seed) {
    const Picture picture = painted(PixelFormat::nv12, 128, 96, Pattern::scene, seed);
    emulator::counters() = {};
    const auto jpeg = encode(picture, settings);
    EXPECT_EQ(emulator::counters().allocations, 0);
    EXPECT_EQ(emulator::counters().launches, 1);
    EXPECT_EQ(count_decoding(*jpeg).allocations > 0, seed == 0);
  }
}

INSTANTIATE_FOR_BACKENDS(Work);

}  // namespace
}  // namespace gpujpeg::test
