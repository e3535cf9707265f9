// How much work the kernels do, counted by the emulator instead of timed.
#include "gpujpeg/batch.hpp"
#include "tests/codec/fixture.hpp"
#include "tests/emulator/emulator.hpp"
#include "tests/support/hostile.hpp"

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

TEST_P(Work, FlatAreasThatEndInDetailNeedNoSecondTry) {
  Picture bars = painted(PixelFormat::i420, 1920, 512, Pattern::flat);
  for (int at = 0; at < bars.width() * bars.height(); ++at) {
    bars.at(0, at % 1920, at / 1920) = at % 1920 / 275 * 36;
  }
  for (const int interval : {0, 16, 23}) {
    EXPECT_EQ(count_decoding(reference_encode(bars, {.restart_interval = interval})).launches, 4);
  }
}

TEST_P(Work, ABudgetCostsOneMoreLaunch) {
  for (const Pattern pattern : {Pattern::scene, Pattern::noise, Pattern::letterbox}) {
    const Picture picture = painted(PixelFormat::i420, 1024, 528, pattern);
    emulator::counters() = {};
    EXPECT_TRUE(succeeded(encode(picture, {.quality = 100, .max_bytes = 60'000})));
    EXPECT_EQ(emulator::counters().launches, 2);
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

TEST_P(Work, PreparedCodecsAllocateNothingMore) {
  Picture output(PixelFormat::nv12, 128, 96);
  ASSERT_TRUE(succeeded(encoder_->prepare(output.image(), {})));
  ASSERT_TRUE(succeeded(decoder_->prepare(output.image())));
  emulator::counters() = {};
  for (const Pattern pattern : {Pattern::flat, Pattern::scene, Pattern::letterbox}) {
    const auto jpeg = encode(painted(PixelFormat::nv12, 128, 96, pattern), {});
    ASSERT_TRUE(succeeded(decode(*jpeg, output)));
  }
  EXPECT_EQ(emulator::counters().allocations, 0);
  EXPECT_EQ(emulator::counters().launches, 3 * (1 + 5));
}

// From host memory to host memory with a colour conversion, which needs every buffer there is.
TEST_P(Work, EachCodecHoldsAtMostThreeFrames) {
  Picture picture = painted(PixelFormat::i420, 1280, 720, Pattern::scene);
  picture.color = {Matrix::bt709, Range::limited};
  const long limit = 3L * 1280 * 720 * 3 / 2;
  emulator::counters() = {};
  const auto jpeg = encode(picture, {});
  EXPECT_LE(emulator::counters().device_bytes, limit);
  emulator::counters() = {};
  decoder_ = *Decoder::create(*device_);
  ASSERT_TRUE(succeeded(decode(*jpeg, picture)));
  EXPECT_LE(emulator::counters().device_bytes, limit);
}

TEST_P(Work, ALongBatchPinsNoMoreThanAShortOne) {
  const Picture picture = painted(PixelFormat::i420, 32, 32, Pattern::scene);
  const std::vector<EncodeItem> items(10, {picture.image(), {}});
  ASSERT_TRUE(succeeded(encoder_->prepare(picture.image(), {})));
  emulator::counters() = {};
  EXPECT_EQ(encode_batch({&*encoder_, 1}, items)->size(), items.size());
  EXPECT_EQ(emulator::counters().allocations, 0);
}

TEST_P(Work, MemoryNeededIsACloseUpperBound) {
  const auto expect_close = [](const MemoryUse& needed) {
    const emulator::Counters used = std::exchange(emulator::counters(), {});
    for (const auto& [bound, bytes] :
         {std::pair<long, long>{needed.device_bytes, used.device_bytes},
          {needed.pinned_bytes, used.pinned_bytes}}) {
      EXPECT_LE(bytes, bound);
      EXPECT_GE(bytes + bytes / 10 + 8192, bound);
    }
  };
  for (int seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Random random = seeded(seed);
    Picture picture = painted(random.among(decodable_formats()).format, 333, 250, Pattern::scene);
    const EncodeSettings settings{
        .quality = 60, .sampling = random.among(all_samplings), .interleaved = random.one_in(2)};
    emulator::counters() = {};
    Encoder encoder = *Encoder::create(*device_);
    const MemoryUse to_encode = *encoder.memory_needed(picture.image(), settings);
    const Buffer first = *encoder.encode(picture.image(), settings);
    const Buffer second = *encoder.encode(picture.image(), settings);
    expect_close(to_encode);

    const Bytes progressive = reference_encode(picture, {.progressive = true});
    const auto jpeg = seed % 4 == 0 ? std::span(progressive) : first.bytes();
    Decoder decoder = *Decoder::create(*device_);
    const MemoryUse to_decode = *decoder.memory_needed(jpeg, picture.image());
    ASSERT_TRUE(succeeded(decoder.decode(jpeg, picture.image())));
    expect_close(to_decode);
  }
}

TEST_P(Work, AStreamThatNeverSynchronisesIsWalkedSerially) {
  EXPECT_EQ(count_decoding(never_synchronizing(512, 256, 1)).launches, 4 * 4);
}

TEST_P(Work, ScansThatNeedDifferentCautionStillFinish) {
  const Bytes whole = never_synchronizing(512, 64, 3);
  const long launches = count_decoding(whole).launches;
  Bytes cut = whole;
  cut.erase(cut.end() - 2 * 65536, cut.end() - 65536 - 20);  // Most of the second scan.
  Picture picture(PixelFormat::y444, 512, 64);
  EXPECT_TRUE(failed_with(decode(cut, picture), ErrorKind::truncated, "cut short"));
  EXPECT_LE(count_decoding(whole).launches, launches);
}

INSTANTIATE_FOR_BACKENDS(Work);

}  // namespace
}  // namespace gpujpeg::test
