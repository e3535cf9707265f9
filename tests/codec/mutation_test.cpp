// Mutated frames between good ones, from several threads that share one device.
// GPUJPEG_TEST_MUTATIONS sets how many, and GPUJPEG_TEST_THREADS from how many threads.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <future>

#include "tests/codec/fixture.hpp"
#include "tests/support/hostile.hpp"

namespace gpujpeg::test {
namespace {

struct Sample {
  Sample(Random& random, int across, int down)
      : width(across), height(down), jpeg(random_jpeg(random, across, down)) {}

  int width;
  int height;
  Bytes jpeg;
  Bytes rgb = reference_rgb(jpeg);
};

struct Plan {
  int frames;
  std::vector<Sample> small;
  std::vector<Sample> large;  // Possibly none.
  std::uint64_t max_pixels;   // A flipped bit may make a picture as large as this.
};

struct Tally {
  std::atomic<int> started = 0;
  std::atomic<int> refused = 0;  // For their headers.
  std::atomic<int> decoded = 0;
  std::atomic<int> damaged = 0;
  std::atomic<int> good = 0;
};

bool blames_input(const Error& error) {
  return error.kind == ErrorKind::corrupt || error.kind == ErrorKind::truncated ||
         error.kind == ErrorKind::unsupported || error.kind == ErrorKind::over_limit;
}

class Stream {
 public:
  Stream(const Device& device, const Plan& plan, Tally& tally)
      : device_(device), plan_(plan), tally_(tally) {}

  void run() {
    for (int frame = 0;
         !testing::Test::HasFailure() && (frame = tally_.started++) < plan_.frames;) {
      SCOPED_TRACE(frame);
      Random random(frame);
      // Buffers that have grown for a large frame would hide an overrun by a small one.
      if (random.one_in(200)) decoder_ = *Decoder::create(device_);
      decode_mutated(mutated_jpeg(pick(random).jpeg, random), random);
      decode_good(pick(random));
    }
  }

 private:
  const Sample& pick(Random& random) const {
    const auto& samples = !plan_.large.empty() && random.one_in(300) ? plan_.large : plan_.small;
    return samples[random.between(0, static_cast<int>(samples.size()) - 1)];
  }

  void decode_mutated(std::span<const std::uint8_t> jpeg, Random& random) {
    const Result<JpegInfo> info = probe(jpeg, plan_.max_pixels);
    if (!info) {
      ++tally_.refused;
      return;
    }
    if (jpeg.size() <= pinned_.size() && random.one_in(2)) {  // Kernels read these in place.
      std::ranges::copy(jpeg, pinned_.data() + pinned_.size() - jpeg.size());
      jpeg = pinned_.bytes().last(jpeg.size());
    }
    const PixelFormat format = random.one_in(2) ? info->format : random.among(formats_).format;
    Picture picture(format, info->width, info->height, Spacing::random(random));

    const Status status = decoder_.decode(jpeg, picture.image());
    ++(status ? tally_.decoded : tally_.damaged);
    if (status) return;
    ASSERT_TRUE(blames_input(status.error())) << status.error().message;
    const Picture previous(format, info->width, info->height);
    const Image before = previous.image();
    const Status concealed =
        decoder_.conceal(jpeg, picture.image(), random.one_in(4) ? &before : nullptr);
    ASSERT_TRUE(concealed || blames_input(concealed.error())) << concealed.error().message;
  }

  void decode_good(const Sample& sample) {
    Picture picture(PixelFormat::rgb, sample.width, sample.height);
    ASSERT_TRUE(succeeded(decoder_.decode(sample.jpeg, picture.image())));
    ASSERT_TRUE(same_bytes(picture.planes()[0], sample.rgb));
    ++tally_.good;
  }

  Device device_;
  const Plan& plan_;
  Tally& tally_;
  std::vector<FormatInfo> formats_ = decodable_formats();
  Buffer pinned_ = *device_.allocate(Memory::host, 1 << 20);
  Decoder decoder_ = *Decoder::create(device_);
};

class Mutations : public CodecTest {
 protected:
  static Plan plan() {
    const char* const wanted = std::getenv("GPUJPEG_TEST_MUTATIONS");
    const bool is_slow = is_emulated() || std::getenv("GPUJPEG_TEST_QUICK") != nullptr;
    Plan plan{
        wanted != nullptr ? std::atoi(wanted) : rounds(300), {}, {}, 1U << (is_slow ? 16 : 22)};
    Random random = seeded(1);
    const int longest = is_slow ? 72 : 200;
    while (plan.small.size() < 200) {
      const int width = random.between(1, longest);
      plan.small.emplace_back(random, width, random.between(1, longest));
    }
    while (wanted != nullptr && !is_slow && plan.large.size() < 8) {
      plan.large.emplace_back(random, 1920, 1080);
    }
    return plan;
  }

  static int thread_count() {
    if (const char* const wanted = std::getenv("GPUJPEG_TEST_THREADS")) return std::atoi(wanted);
    return is_emulated() ? 2 : 8;
  }
};

TEST_P(Mutations, NeverFaultHangOrSpoilAGoodFrame) {
  const Plan shared = plan();
  Tally tally;
  std::vector<std::future<void>> streams(thread_count());
  for (auto& stream : streams) {
    stream = std::async(std::launch::async, [&] { Stream(*device_, shared, tally).run(); });
  }
  for (auto& stream : streams) {
    for (int seen = -1; stream.wait_for(std::chrono::minutes(1)) != std::future_status::ready;) {
      if (std::exchange(seen, tally.good) != tally.good) continue;
      ADD_FAILURE() << "a frame hangs, after " << seen << " that did not";
      std::abort();  // Its thread cannot be joined.
    }
    stream.get();
  }

  std::cout << tally.refused << " mutated frames refused, " << tally.damaged << " damaged and "
            << tally.decoded << " decoded; " << tally.good << " good frames exact\n";
  EXPECT_EQ(tally.good, shared.frames);
  EXPECT_GT(tally.damaged, shared.frames / 4);
}

INSTANTIATE_FOR_BACKENDS(Mutations);

}  // namespace
}  // namespace gpujpeg::test
