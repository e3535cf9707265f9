// Prints the time and memory that ordinary and hostile input take, at one size and ten times that.
#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <fstream>

#include "gpujpeg/decoder.hpp"
#include "gpujpeg/splitter.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/hostile.hpp"

#ifdef HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

namespace gpujpeg::fuzz {
namespace {

constexpr double megabyte = 1e6;

double milliseconds(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return 1e3 * now.tv_sec + 1e-6 * now.tv_nsec;
}

double host_megabytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (double kibibytes = 0; word == field && status >> kibibytes)
      return kibibytes * 1024 / megabyte;
  }
  return 0;
}

// False if the system cannot do that.
bool forget_host_peak() {
  malloc_trim(0);
  return bool(std::ofstream("/proc/self/clear_refs") << '5' << std::flush);
}

double free_gpu_megabytes() {
  std::size_t free_bytes = 0;
#ifdef HAVE_CUDA
  if (std::size_t total = 0; cudaMemGetInfo(&free_bytes, &total) != cudaSuccess) return 0;
#endif
  return static_cast<double>(free_bytes) / megabyte;
}

Bytes photograph(int scale, const test::ReferenceSettings& settings) {
  const test::Picture picture =
      test::painted(PixelFormat::i420, 1920, 1080 * scale, test::Pattern::scene);
  return test::reference_encode(picture, settings);
}

// One byte in ten thousand is lost.
Bytes damaged(int scale) {
  Bytes jpeg = photograph(scale, {.restart_interval = 8});
  std::erase_if(jpeg, [at = 0](std::uint8_t) mutable { return ++at % 10'000 == 0; });
  return jpeg;
}

Bytes repeated(const Bytes& start, const Bytes& pattern, int scale) {
  Bytes stream = start;
  while (stream.size() < 4'000'000U * scale)
    stream.insert(stream.end(), pattern.begin(), pattern.end());
  return stream;
}

enum class Work { decode, conceal, split };

struct Case {
  const char* name;
  Work work;
  Bytes (*make)(int scale);
};

const Case cases[] = {
    {"Ordinary frame", Work::decode, [](int scale) { return photograph(scale, {}); }},
    {"Never synchronises", Work::decode,
     [](int scale) { return test::never_synchronizing(960, 216 * scale, 1); }},
    {"Damaged, concealed", Work::conceal, damaged},
    {"Filler of zeros", Work::split, [](int scale) { return repeated({}, Bytes(1000), scale); }},
    {"Filler of FF", Work::split, [](int scale) { return repeated({}, Bytes(1000, 0xFF), scale); }},
    {"Endless headers", Work::split,
     [](int scale) {
       return repeated({0xFF, 0xD8}, {0xFF, 0xFE, 0, 2}, scale);
     }},
};

void split(View stream) {
  constexpr std::size_t chunk_bytes = 4096;
  Splitter splitter;
  while (const auto piece = splitter.next(stream.first(std::min(chunk_bytes, stream.size())))) {
    stream = stream.subspan(piece->size);
  }
  require(stream.size() < Splitter::lookahead_bytes, "the splitter takes the whole stream");
}

// The input, and pictures for it where the decoder works.
class Trial {
 public:
  Trial(const Device& device, const Case& chosen, int scale)
      : device_(device), work_(chosen.work), input_(chosen.make(scale)) {
    if (work_ == Work::split) return;
    const JpegInfo info = required(probe(input_), "the headers are good");
    const Memory memory = device.backend() == Backend::cuda ? Memory::device : Memory::host;
    const Bytes black(packed_size(info.format, info.width, info.height));
    for (std::size_t index = 0; index < images_.size(); ++index) {
      pixels_[index] = required(device.allocate(memory, black.size()), "a picture fits");
      required(device.copy(pixels_[index].data(), black.data(), black.size()), "it is cleared");
      images_[index] =
          packed_image(info.format, info.width, info.height, pixels_[index].data(), memory);
    }
  }

  void run(Decoder& decoder) const {
    if (work_ == Work::split) return split(input_);
    const Status status = decoder.decode(input_, images_[0]);
    require(bool(status) == (work_ == Work::decode), "only the damaged frame fails");
    if (!status) required(decoder.conceal(input_, images_[0], &images_[1]), "it is concealed");
  }

  void report(const char* name, int scale) const {
    // The first use of a kernel loads it, which takes memory too.
    if (Decoder first = new_decoder(); scale == 1) run(first);
    const bool knows_peak = forget_host_peak();
    const double host_before = host_megabytes("VmRSS:");
    const double gpu_before = free_gpu_megabytes();
    Decoder decoder = new_decoder();
    double wall_ms = INFINITY;
    double cpu_ms = INFINITY;
    for (int round = 0; round < 3; ++round) {
      const double wall_start = milliseconds(CLOCK_MONOTONIC);
      const double cpu_start = milliseconds(CLOCK_THREAD_CPUTIME_ID);
      run(decoder);
      wall_ms = std::min(wall_ms, milliseconds(CLOCK_MONOTONIC) - wall_start);
      cpu_ms = std::min(cpu_ms, milliseconds(CLOCK_THREAD_CPUTIME_ID) - cpu_start);
    }
    std::printf("%-20s %4dx %10.2f %10.3f %10.3f %10.1f %10.1f\n", name, scale,
                static_cast<double>(input_.size()) / megabyte, wall_ms, cpu_ms,
                knows_peak ? host_megabytes("VmHWM:") - host_before : NAN,
                gpu_before - free_gpu_megabytes());
  }

 private:
  Decoder new_decoder() const { return required(Decoder::create(device_), "a decoder starts"); }

  Device device_;
  Work work_;
  Bytes input_;
  std::array<Buffer, 2> pixels_;
  std::array<Image, 2> images_;
};

}  // namespace
}  // namespace gpujpeg::fuzz

int main() try {
  using namespace gpujpeg;
  const Result<Device> gpu = Device::open();
  const Device device = gpu ? *gpu : Device::cpu();
  std::printf("On %s. The best time of three; memory beyond the input and the pictures.\n",
              device.name().c_str());
  std::printf("%-20s %5s %10s %10s %10s %10s %10s\n", "", "Size", "Input MB", "ms", "CPU ms",
              "Host MB", "GPU MB");
  for (const fuzz::Case& each : fuzz::cases) {
    for (const int scale : {1, 10}) fuzz::Trial(device, each, scale).report(each.name, scale);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "This does not hold: %s\n", error.what());
  return 1;
}
