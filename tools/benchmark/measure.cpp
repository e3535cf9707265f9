#include "tools/benchmark/measure.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <thread>
#include <vector>

namespace gpujpeg::benchmark {
namespace {

using Bytes = std::span<const std::uint8_t>;

constexpr std::size_t min_runs = 3;
constexpr std::chrono::milliseconds frame_gap{16};

// Another DCT gives 45 dB or more, and chroma repeated where libjpeg interpolates about 35.
constexpr double min_psnr_db = 30;

void require_equal(Bytes actual, Bytes expected, const std::string& what) {
  if (std::ranges::equal(actual, expected)) return;
  const auto offset = std::ranges::mismatch(actual, expected).in1 - actual.begin();
  throw std::runtime_error(what + " differs from libjpeg-turbo's at byte " +
                           std::to_string(offset) + " of " + std::to_string(expected.size()));
}

void require_close(Bytes actual, Bytes expected) {
  if (actual.size() != expected.size()) throw std::runtime_error("the picture has another size");
  const double psnr_db = psnr_db_of(actual, expected);
  if (psnr_db >= min_psnr_db) return;
  throw std::runtime_error("the picture has a PSNR of " + std::to_string(std::lround(psnr_db)) +
                           " dB against libjpeg-turbo's");
}

void write_again(const Buffer& buffer) {
  const std::vector copy(buffer.bytes().begin(), buffer.bytes().end());
  std::ranges::copy(copy, buffer.data());
}

/// Microseconds per frame of each run. The runs take the clip's frames in turn, from its first.
std::vector<double> run_for(Job& job, const Clip& clip, Seconds budget, std::size_t runs) {
  std::vector<double> times;
  for (const auto deadline = Clock::now() + budget;
       times.size() < runs || Clock::now() < deadline;) {
    const std::size_t frame = times.size() % clip.size();
    if (clip[0].is_paced) std::this_thread::sleep_for(frame_gap);
    if (clip[0].is_cached) write_again(clip[frame].jpeg);
    const auto start = Clock::now();
    const int frames = job.run(frame);
    const std::chrono::duration<double, std::micro> elapsed = Clock::now() - start;
    times.push_back(elapsed.count() / frames);
  }
  return times;
}

}  // namespace

Bytes scan_of(Bytes jpeg) {
  constexpr std::uint8_t sos = 0xda;
  for (std::size_t at = 2; at + 4 <= jpeg.size(); at += 2 + (jpeg[at + 2] << 8 | jpeg[at + 3])) {
    if (jpeg[at + 1] == sos) return jpeg.subspan(at);
  }
  throw std::runtime_error("the JPEG has no scan");
}

double psnr_db_of(Bytes actual, Bytes expected) {
  std::uint64_t squares = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const int difference = actual[i] - expected[i];
    squares += difference * difference;
  }
  return 10 * std::log10(255.0 * 255.0 * expected.size() / (squares + 1));
}

double seconds_for(const std::function<void()>& work) {
  const auto start = Clock::now();
  work();
  return Seconds(Clock::now() - start).count();
}

double median_seconds(int repeats, const std::function<void()>& work) {
  std::vector<double> times(repeats);
  for (double& time : times) time = seconds_for(work);
  std::ranges::sort(times);
  return percentile(times, 50);
}

void check(const Buffer& output, const Workload& workload, Accuracy accuracy) {
  const bool is_jpeg = workload.task == Task::encode;
  if (accuracy == Accuracy::close) {
    require_close((is_jpeg ? workload.decode(output.bytes()) : output).bytes(),
                  workload.decoded.bytes());
  } else if (is_jpeg) {
    require_equal(scan_of(output.bytes()), scan_of(workload.jpeg.bytes()), "the scan");
  } else {
    require_equal(output.bytes(), workload.decoded.bytes(), "the frame");
  }
}

Timing measure(Job& job, const Clip& clip, Accuracy accuracy, Seconds budget) {
  run_for(job, clip, budget / 4, 1);  // Warms up allocations, caches and clocks.
  std::vector<double> times = run_for(job, clip, clip[0].is_paced ? 10 * budget : budget, min_runs);
  for (std::size_t frame = times.size() - 1; const Buffer& output : job.finish())
    check(output, clip[frame++ % clip.size()], accuracy);
  std::ranges::sort(times);
  return {percentile(times, 50), percentile(times, 99), static_cast<int>(times.size())};
}

}  // namespace gpujpeg::benchmark
