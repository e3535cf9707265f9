// Tickets: whatever is in a batch, each item comes out as it would alone.
#include "gpujpeg/ticket.hpp"

#include <deque>
#include <thread>

#include "tests/codec/fixture.hpp"
#include "tests/support/hostile.hpp"

namespace gpujpeg::test {
namespace {

class Tickets : public CodecTest {
 protected:
  // A picture to decode or encode, in some kind of memory.
  struct Sample {
    Picture picture;
    std::optional<DeviceCopy> copy{};
    Bytes jpeg{};
    Buffer pinned_jpeg{};

    Image image() const { return copy ? copy->image() : picture.image(); }
    std::span<const std::uint8_t> source() const {
      return pinned_jpeg.size() != 0 ? pinned_jpeg.bytes() : jpeg;
    }
    const std::vector<Bytes>& fetch() {
      if (copy) copy->copy_to(picture);
      return picture.planes();
    }
  };

  Sample& add(const Picture& picture, Random& random) {
    Sample& sample = samples_.emplace_back(Sample{picture});
    if (!random.one_in(4)) sample.copy.emplace(*device_, picture, random_memory(random));
    return sample;
  }

  DecodeItem add_jpeg(const Bytes& jpeg, const Picture& picture, Random& random) {
    Sample& sample = add(picture, random);
    sample.jpeg = jpeg;
    if (random.one_in(2) && !jpeg.empty()) sample.pinned_jpeg = pinned(jpeg);
    return {sample.source(), sample.image()};
  }

  static void finish(const Ticket& ticket, Random& random) {
    if (random.one_in(2)) return static_cast<void>(ticket.wait());
    while (!ticket.poll()) std::this_thread::yield();
  }

  Path path_for(bool is_read_on_host) const {
    if (device_->backend() == Backend::cpu) return Path::cpu;
    return is_read_on_host ? Path::hybrid : Path::gpu;
  }

  static EncodeSettings random_settings(Random& random, const Picture& picture) {
    EncodeSettings settings{random.one_in(3) ? 100 : random.between(0, 100),
                            random.among(all_samplings), random.among({-1, 0, 1, 7}),
                            !random.one_in(4), random.one_in(4)};
    if (random.one_in(4)) settings.max_bytes = random.between(500, 4000);
    if (random.one_in(8)) settings.comment.assign(random.between(1, 5000), 'c');
    if (random.one_in(8))
      settings.header = random.among({Header::jfif, Header::exif, Header::adobe, Header::spiff});
    if (random.one_in(8)) settings.orientation = Orientation::turn_90;
    settings.alpha = picture.info().has_alpha && random.one_in(2);
    return settings;
  }

  std::deque<Sample> samples_;
};

INSTANTIATE_FOR_BACKENDS(Tickets);

TEST_P(Tickets, AnyMixDecodesAsItsItemsDoAlone) {
  Decoder alone = *Decoder::create(*device_);
  for (int seed = 0; seed < rounds(12) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random = seeded(seed);
    samples_.clear();
    std::vector<DecodeItem> items(random.among({1, 1, 2, 9, 30}));
    for (DecodeItem& item : items) {
      const Picture picture(random.among(decodable_formats()).format, random.between(1, 130),
                            random.between(1, 90), Spacing::random(random));
      const Bytes jpeg = random_jpeg(random, picture.width(), picture.height());
      item = add_jpeg(random.one_in(5) ? mutated_jpeg(jpeg, random) : jpeg, picture, random);
    }
    const DecodeTicket ticket = *submit(*decoder_, items);
    finish(ticket, random);
    for (std::size_t index = 0; Sample & sample : samples_) {
      SCOPED_TRACE(index);
      const Result<Decoded> result = ticket.result(index++);
      Picture expected = sample.picture;
      if (const Status status = alone.decode(sample.jpeg, expected.image()); !status) {
        EXPECT_FALSE(result) << status.error().message;
      } else {
        EXPECT_TRUE(succeeded(result));
        EXPECT_TRUE(sample.fetch() == expected.planes());
      }
    }
  }
}

TEST_P(Tickets, AnyMixEncodesAsItsItemsDoAloneOnTheCpu) {
  Encoder alone = *Encoder::create(Device::cpu());
  for (int seed = 0; seed < rounds(12) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random = seeded(seed);
    samples_.clear();
    std::vector<EncodeItem> items(random.among({1, 1, 2, 9, 30}));
    for (EncodeItem& item : items) {
      Picture picture(random.among(pixel_formats()).format, random.between(1, 130),
                      random.between(1, 90), Spacing::random(random));
      paint(picture, random.among(all_patterns), random);
      item = {add(picture, random).image(), random_settings(random, picture)};
    }
    const EncodeTicket ticket = *submit(*encoder_, items);
    finish(ticket, random);
    for (std::size_t index = 0; index < items.size(); ++index) {
      SCOPED_TRACE(index);
      const Result<Encoded> result = ticket.result(index);
      const auto expected = alone.encode(samples_[index].picture.image(), items[index].settings);
      if (!expected) {
        EXPECT_TRUE(failed_with(result, expected.error().kind, expected.error().message));
        continue;
      }
      ASSERT_TRUE(succeeded(result));
      EXPECT_TRUE(same_bytes(bytes_of(result->jpeg), bytes_of(*expected)));
      EXPECT_EQ(result->quality,
                alone.quality() == 0 && items[index].settings.max_bytes == 0 ? 1 : alone.quality());
      EXPECT_EQ(ticket.would_repeat(index, 50), alone.would_repeat(50));
    }
  }
}

TEST_P(Tickets, ABatchOfManySlicesEqualsLibjpegBothWays) {
  constexpr std::size_t count = 300;
  std::vector<Picture> pictures;
  std::vector<EncodeItem> to_encode;
  pictures.reserve(count);
  while (pictures.size() < count) {
    pictures.push_back(painted(PixelFormat::rgb, 9, 8, Pattern::noise, pictures.size()));
    to_encode.push_back({pictures.back().image(), {.restart_interval = 0}});
  }
  const EncodeTicket encoding = *submit(*encoder_, to_encode);
  ASSERT_TRUE(succeeded(encoding.wait()));
  std::vector<Bytes> jpegs;
  std::vector<DecodeItem> to_decode;
  for (const Picture& picture : pictures) {
    jpegs.push_back(bytes_of(encoding.result(jpegs.size())->jpeg));
    ASSERT_TRUE(same_bytes(jpegs.back(), reference_encode(picture, {})));
    to_decode.push_back({jpegs.back(), picture.image()});
  }
  ASSERT_TRUE(succeeded(submit(*decoder_, to_decode)->wait()));
  for (std::size_t index = 0; index < count; ++index)
    ASSERT_TRUE(same_bytes(pictures[index].interleaved(), reference_rgb(jpegs[index])));
}

TEST_P(Tickets, EachItemSaysHowItWasDecoded) {
  Random random = seeded(1);
  const Picture picture = painted(PixelFormat::rgb, 256, 128, Pattern::scene);
  const std::array items{
      add_jpeg(reference_encode(picture, {}), picture, random),
      add_jpeg(reference_encode(picture, {.progressive = true}), picture, random),
      add_jpeg(reference_encode(picture, {.arithmetic = true}), picture, random),
      add_jpeg(never_synchronizing(256, 128, 1), picture, random)};
  const DecodeTicket ticket = *submit(*decoder_, items);
  ASSERT_TRUE(succeeded(ticket.wait()));
  for (std::size_t index = 0; Sample & sample : samples_) {
    EXPECT_EQ(ticket.result(index)->path, path_for(index > 0)) << index;
    sample.fetch();
    EXPECT_TRUE(same_bytes(sample.picture.interleaved(), reference_rgb(sample.jpeg))) << index;
    ++index;
  }
}

TEST_P(Tickets, DamageIsConcealedOnRequestAndNamed) {
  Random random = seeded(1);
  const Picture source = painted(PixelFormat::rgb, 96, 64, Pattern::noise);
  for (const ReferenceSettings& settings : {ReferenceSettings{.restart_interval = 2},
                                            {.progressive = true},
                                            {.scan_sizes = {1, 1, 1}}}) {
    const Bytes whole = reference_encode(source, settings);
    const Bytes cut(whole.begin(), whole.begin() + whole.size() / 2);
    Picture expected = source;
    ASSERT_TRUE(succeeded(decoder_->conceal(cut, expected.image(), nullptr)));
    for (const std::size_t count : {1, 2}) {
      samples_.clear();
      const std::array items{add_jpeg(cut, source, random), add_jpeg(whole, source, random)};
      const std::span batch = std::span(items).first(count);
      EXPECT_TRUE(failed_with(submit(*decoder_, batch)->wait(), ErrorKind::truncated, "JPEG"));
      const DecodeTicket ticket = *submit(*decoder_, batch, {.on_damage = OnDamage::conceal});
      ASSERT_TRUE(succeeded(ticket.wait()));
      const std::optional<Error> damage = ticket.result(0)->concealed;
      EXPECT_TRUE(is_error(damage ? &*damage : nullptr, ErrorKind::truncated, "JPEG"));
      EXPECT_TRUE(samples_[0].fetch() == expected.planes());
      EXPECT_TRUE(count == 1 || !ticket.result(1)->concealed);
    }
  }
}

TEST_P(Tickets, TheCallerLimitsThePixels) {
  Picture picture = painted(PixelFormat::rgb, 16, 8, Pattern::scene);
  const Bytes jpeg = reference_encode(picture, {});
  const DecodeItem item{jpeg, picture.image()};
  EXPECT_TRUE(failed_with(submit(*decoder_, {&item, 1}, {.max_pixels = 127})->wait(),
                          ErrorKind::over_limit, "127 pixels"));
  EXPECT_TRUE(succeeded(submit(*decoder_, {&item, 1}, {.max_pixels = 128})->wait()));
}

// More of them than a codec lends lanes to.
TEST_P(Tickets, TheyOutliveTheirCodecAndFinishWhenReleasedInAnyOrder) {
  const Picture source = painted(PixelFormat::rgb, 24, 16, Pattern::noise);
  const Bytes jpeg = reference_encode(source, {});
  const Buffer at_hand = pinned(jpeg);
  std::vector<DecodeTicket> tickets;
  while (tickets.size() < 24) {
    const DecodeItem item{
        at_hand.bytes(),
        samples_.emplace_back(Sample{source, DeviceCopy(*device_, source, Memory::host)}).image()};
    tickets.push_back(*submit(*decoder_, {&item, 1}));
  }
  decoder_.reset();
  while (!tickets.empty()) tickets.pop_back();
  for (Sample& sample : samples_) {
    sample.fetch();
    EXPECT_TRUE(same_bytes(sample.picture.interleaved(), reference_rgb(jpeg)));
  }
}

TEST_P(Tickets, ThreadsShareACodecAndATicket) {
  const Picture picture = painted(PixelFormat::rgb, 40, 24, Pattern::noise);
  const Bytes expected = reference_encode(picture, {});
  const DeviceCopy copy(*device_, picture, Memory::host);
  const std::vector<EncodeItem> items(3, {copy.image(), {.restart_interval = 0}});
  const EncodeTicket common = *submit(*encoder_, std::span(items).first(1));
  std::vector<std::jthread> threads;
  for (unsigned seed = 0; seed < 4; ++seed) {
    threads.emplace_back([&, random = Random(seed)]() mutable {
      for (int round = 0; round < 4; ++round) {
        const EncodeTicket own = *submit(*encoder_, std::span(items).first(random.between(1, 3)));
        for (const EncodeTicket* ticket : {&common, &own}) {
          finish(*ticket, random);
          EXPECT_TRUE(same_bytes(bytes_of(ticket->result(0)->jpeg), expected));
        }
      }
    });
  }
}

TEST_P(Tickets, ACallThatWaitsGivesOneThatHasFinished) {
  const Picture source = painted(PixelFormat::rgb, 24, 16, Pattern::noise);
  for (const std::size_t count : {1, 2}) {
    const EncodeTicket encoding =
        *submit_and_wait(*encoder_, std::vector<EncodeItem>(count, {source.image(), {}}));
    const Buffer jpeg = encoding.result(count - 1)->jpeg;
    std::vector<Picture> outputs(2, Picture(PixelFormat::rgb, 24, 16));
    const std::array<DecodeItem, 2> items{
        {{jpeg.bytes(), outputs[0].image()}, {{}, outputs[1].image()}}};
    const DecodeTicket decoding = *submit_and_wait(*decoder_, std::span(items).first(count));
    EXPECT_TRUE(same_bytes(outputs[0].interleaved(), reference_rgb(jpeg.bytes())));
    EXPECT_EQ(static_cast<bool>(decoding.wait()), count == 1);
  }
}

TEST_P(Tickets, AnEmptyBatchIsDone) {
  EXPECT_TRUE(submit(*decoder_, {})->poll());
  EXPECT_TRUE(succeeded(submit(*encoder_, {})->wait()));
}

}  // namespace
}  // namespace gpujpeg::test
