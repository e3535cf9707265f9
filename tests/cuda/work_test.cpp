// How much work the kernels do, counted by the emulator instead of timed.
#include "codec/gpu/pinned.hpp"
#include "gpujpeg/ticket.hpp"
#include "tests/codec/fixture.hpp"
#include "tests/emulator/emulator.hpp"
#include "tests/support/hostile.hpp"

namespace gpujpeg::test {
namespace {

// Of a frame in its own planes: scan and reconstruct. New tables take one more.
constexpr long launches_for_a_try = 2;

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

// A thread passes three barriers for each piece of its chain, and a dozen besides. A serial decode
// of these frames would need hundreds, or another try.
TEST_P(Work, RepeatingFramesDecodeInParallel) {
  for (int seed = 0;
       const Pattern pattern : {Pattern::flat, Pattern::letterbox, Pattern::stripes}) {
    for (const Sampling sampling : {Sampling::yuv420, Sampling::yuv422, Sampling::gray}) {
      for (const bool optimize : {false, true}) {
        SCOPED_TRACE(++seed);
        const Picture source = painted(PixelFormat::i420, 1024, 512, pattern, seed);
        const auto counted = count_decoding(reference_encode(
            source, {.factors = factors_of(sampling), .optimize_huffman = optimize}));
        EXPECT_LE(counted.launches, launches_for_a_try + 1);
        EXPECT_LE(counted.longest_thread_barriers, 12 + 3 * 32);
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
    EXPECT_LE(count_decoding(reference_encode(bars, {.restart_interval = interval})).launches,
              launches_for_a_try + 1);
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

TEST_P(Work, AFrameThatKeepsItsQualityIsEncodedBesideItsEstimate) {
  const Picture picture = painted(PixelFormat::i420, 320, 240, Pattern::scene);
  EncodeSettings settings{.quality = 100, .max_bytes = 12'000};
  const Bytes expected = *encode(picture, settings);
  const double quality = encoder_->quality();
  const auto launches_after = [&](double previous_quality) {
    settings.previous_quality = previous_quality;
    emulator::counters() = {};
    EXPECT_TRUE(same_bytes(encode(picture, settings), expected));
    return emulator::counters().launches;
  };
  EXPECT_EQ(launches_after(quality), 1);
  EXPECT_EQ(launches_after(quality - 10), 2);
  EXPECT_EQ(launches_after(quality), 1);
  launches_after(quality - 10);
  launches_after(quality - 10);
  EXPECT_EQ(launches_after(quality), 2) << "after two changes it does not guess";
  EXPECT_EQ(launches_after(quality), 1);
}

TEST_P(Work, ALostTrackIsTriedAgainAndRemembered) {
  Picture source = painted(PixelFormat::y444, 512, 2048, Pattern::flat);
  Random random = seeded(1);
  for (int at = 0; at < 3 * 512 * 64; ++at) {
    source.at(at % 3, at / 3 % 512, 96 + at / (3 * 512)) = random.between(0, 255);
  }
  const Bytes jpeg = reference_encode(source, {.quality = 100, .share_huffman_tables = true});
  EXPECT_EQ(count_decoding(jpeg).launches, 1 + 2 * launches_for_a_try);
  EXPECT_EQ(count_decoding(jpeg).launches, launches_for_a_try);
}

TEST_P(Work, DamageIsConcealedByAFewLaunches) {
  Bytes jpeg = reference_encode(painted(PixelFormat::i420, 320, 240, Pattern::scene),
                                {.restart_interval = 2});
  count_decoding(jpeg);
  for (std::size_t at = scan_offset(jpeg) + 100; at < jpeg.size(); at += 500) jpeg[at] = 0xFF;
  const Picture blank(PixelFormat::i420, 320, 240);
  const DeviceCopy image(*device_, blank, Memory::device);
  const DeviceCopy previous(*device_, blank, Memory::device);
  emulator::counters() = {};
  EXPECT_TRUE(succeeded(decoder_->conceal(jpeg, image.image(), &previous.image())));
  EXPECT_EQ(emulator::counters().launches, launches_for_a_try + 2);  // Inspect and cover.
  emulator::counters() = {};
  EXPECT_TRUE(
      succeeded(decoder_->patch(jpeg, std::array{1, 5, 60, 61}, image.image(), previous.image())));
  EXPECT_EQ(emulator::counters().launches, 1);
}

TEST_P(Work, MemoryCountsAsPinnedWithinItsRecordAlone) {
  const Bytes memory(300);
  const std::span all(memory);
  {
    const gpu::PinnedRecord record(all.subspan(100, 100));
    EXPECT_TRUE(gpu::is_pinned(all.subspan(100, 100)));
    EXPECT_TRUE(gpu::is_pinned(all.subspan(150, 1)));
    EXPECT_FALSE(gpu::is_pinned(all.subspan(99, 100)));
    EXPECT_FALSE(gpu::is_pinned(all.subspan(101, 100)));
    EXPECT_FALSE(gpu::is_pinned(all.first(100)));
  }
  EXPECT_FALSE(gpu::is_pinned(all.subspan(100, 100)));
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
  EXPECT_EQ(emulator::counters().launches, 1 + 3 * (1 + launches_for_a_try + 1));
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

TEST_P(Work, ABatchTakesTheSameLaunchesWhateverIsInIt) {
  for (const std::size_t count : {12, 60}) {
    Random random = seeded(1);
    std::vector<Picture> pictures;
    std::vector<EncodeItem> to_encode;
    pictures.reserve(count);
    while (pictures.size() < count) {
      const Sampling sampling = all_samplings[pictures.size() % all_samplings.size()];
      pictures.push_back(painted(random.among(decodable_formats()).format, random.between(8, 70),
                                 random.between(8, 40), Pattern::scene, pictures.size()));
      to_encode.push_back(
          {pictures.back().image(),
           {random.between(20, 90), sampling, random.between(0, 3), random.one_in(2), true}});
    }
    emulator::counters() = {};
    const std::vector<Result<Buffer>> jpegs = *encode_batch({&*encoder_, 1}, to_encode);
    EXPECT_EQ(emulator::counters().launches, 2 * 2);  // Count and write, in tiles of two widths.

    std::vector<DecodeItem> to_decode;
    to_decode.reserve(count);
    for (const auto& jpeg : jpegs)
      to_decode.push_back({jpeg->bytes(), pictures[to_decode.size()].image()});
    emulator::counters() = {};
    EXPECT_TRUE(succeeded(submit(*decoder_, to_decode)->wait()));
    EXPECT_EQ(emulator::counters().launches,
              launches_for_a_try + 4);  // Fetch, tables, two conversions.
  }
}

// Each of eight lanes may take as much as the one that a short batch has.
TEST_P(Work, ALongBatchHasBoundedScratchMemory) {
  constexpr std::size_t slice = 128;
  const Picture picture = painted(PixelFormat::gray8, 8, 8, Pattern::scene);
  const std::vector<EncodeItem> items(11 * slice, {picture.image(), {.sampling = Sampling::gray}});
  const auto count_for = [&](std::size_t count) {
    Encoder encoder = *Encoder::create(*device_);
    emulator::counters() = {};
    EXPECT_TRUE(succeeded(submit(encoder, std::span(items).first(count))->wait()));
    return emulator::counters();
  };
  const emulator::Counters one = count_for(slice);
  const emulator::Counters all = count_for(items.size());
  EXPECT_LE(all.device_bytes, 8 * one.device_bytes);
  EXPECT_LE(all.pinned_bytes, 8 * one.pinned_bytes);
}

TEST_P(Work, LoneTicketsThatNobodyPollsHoldOnlySoManyLanes) {
  const Picture source = painted(PixelFormat::gray8, 8, 8, Pattern::scene);
  const DeviceCopy copy(*device_, source, Memory::device);
  const EncodeItem item{copy.image(), {.sampling = Sampling::gray}};
  const auto count_for = [&](std::size_t count) {
    Encoder encoder = *Encoder::create(*device_);
    emulator::counters() = {};
    std::vector<EncodeTicket> tickets;
    while (tickets.size() < count) {
      tickets.push_back(*submit(encoder, {&item, 1}));
      if (tickets.size() > 16 && tickets.size() % 2 == 1) {
        EXPECT_TRUE(succeeded(tickets.back().wait()));  // Its lane is free for the next to keep.
      }
    }
    tickets.clear();
    return emulator::counters().device_bytes;
  };
  EXPECT_LE(count_for(100), (16 + 8) * count_for(1));
}

TEST_P(Work, ALoneTicketIsStartedAtOnceAndPolledWithoutWaiting) {
  const Picture source = painted(PixelFormat::rgb, 64, 48, Pattern::scene);
  const Buffer jpeg = pinned(reference_encode(source, {}));
  const DeviceCopy copy(*device_, source, Memory::device);
  const DecodeItem item{jpeg.bytes(), copy.image()};
  ASSERT_TRUE(succeeded(submit(*decoder_, {&item, 1})->wait()));
  emulator::counters() = {};
  const DecodeTicket ticket = *submit(*decoder_, {&item, 1});
  // The emulator does one piece of work each time that it is asked whether all is done.
  for (long launches = 0; launches <= launches_for_a_try; ++launches) {
    EXPECT_EQ(emulator::counters().launches, launches);
    EXPECT_FALSE(ticket.poll());
  }
  EXPECT_TRUE(ticket.poll());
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

// A thread passes three barriers for each piece, and this has thousands.
TEST_P(Work, AStreamThatNeverSynchronisesIsSoonLeftToTheHost) {
  const emulator::Counters counted = count_decoding(never_synchronizing(512, 256, 1));
  EXPECT_LE(counted.launches, 1 + 2 * launches_for_a_try + 2);
  EXPECT_LE(counted.longest_thread_barriers, 3 * 100);
}

TEST_P(Work, BytesAfterTheScanTakeNoMemory) {
  Bytes jpeg = reference_encode(painted(PixelFormat::i420, 16, 16, Pattern::scene), {});
  count_decoding(jpeg);
  jpeg.resize(4 << 20);
  const emulator::Counters counted = count_decoding(jpeg);
  EXPECT_EQ(counted.allocations, 0);
  EXPECT_EQ(counted.launches, launches_for_a_try);
}

TEST_P(Work, AScanFarTooLongForItsPictureIsReadOnTheHost) {
  Bytes jpeg = reference_encode(painted(PixelFormat::i420, 16, 16, Pattern::scene), {});
  jpeg.insert(jpeg.end() - 2, 4 << 20, 0x55);
  const emulator::Counters counted = count_decoding(jpeg);
  EXPECT_LT(counted.device_bytes, 64 << 10);
  EXPECT_EQ(counted.launches, 3);  // Each plane's transform.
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
