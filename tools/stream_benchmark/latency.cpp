#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <stdexcept>

#include "experiments.hpp"

namespace gpujpeg::benchmark {
namespace {

using pipelines::Owned;
using namespace loopback;
using namespace std::chrono_literals;

struct Chain {
  const char* codec_name;
  Pair rtp;
  std::optional<Pair> codec;
  int share;  ///< Of the frames, as a divisor. The peers are far enough behind to need few.
};

bool exists(const char* element) {
  return Owned<GstElementFactory>(gst_element_factory_find(element)) != nullptr;
}

/// NVIDIA's come last, so that a stall in them costs the least.
std::vector<Chain> chains_for(const Settings& settings) {
  const std::string quality = " quality=" + std::to_string(settings.quality);
  Pair stock{"jpegenc" + quality, "jpegdec"};
  if (settings.cuda_memory) {
    stock = {"cudadownload ! " + stock.sending, stock.receiving + " ! cudaupload"};
  }
  std::vector<Chain> chains{{"gpujpeg", our_rtp, std::nullopt, 1},
                            {"gpujpeg", stock_rtp, std::nullopt, 2},
                            {"jpeg", stock_rtp, stock, 8}};
  if (settings.cuda_memory && exists("nvjpegenc") && exists("nvjpegdec")) {
    chains.push_back(
        {"nvjpeg", stock_rtp, Pair{"nvjpegenc" + quality, "nvjpegdec max-display-delay=0"}, 8});
  }
  return chains;
}

Figures time_stream(const Settings& settings, const Scene& scene, int frames) {
  const int total = settings.warm_up_frames + frames;
  std::future<Figures> result = std::async(std::launch::async, [&] {
    return stream(
        settings,
        [&](int number) { return number < total ? scene.panorama.frame(number) : nullptr; },
        [](int /*number*/, Frame /*frame*/) {});
  });
  if (result.wait_for(20s + total * 200ms) == std::future_status::timeout) {
    std::puts("stalled");
    std::fflush(stdout);
    std::_Exit(1);  // A driver call cannot be interrupted.
  }
  Figures figures = result.get();
  if (figures.latencies_ms.empty()) throw std::runtime_error("no frame arrived");
  if (settings.cuda_memory && (figures.sent_from_cuda_memory != figures.sent ||
                               figures.received_in_cuda_memory != figures.received)) {
    throw std::runtime_error("frames were in system memory");
  }
  return figures;
}

/// Whether every frame arrived whole.
bool report(const Settings& settings, const Scene& scene, int frames) {
  try {
    const Figures figures = time_stream(settings, scene, frames);
    const int timed = static_cast<int>(figures.latencies_ms.size());
    std::printf("%7d %5d %9d %9.1f %7.0f %10.2f %7.2f ", frames, frames - timed, figures.concealed,
                figures.frames_per_second, figures.megabits_per_second, figures.latency_ms(50),
                figures.latency_ms(99));
    for (const double stage_ms : figures.stages_ms) std::printf(" %7.2f", stage_ms);
    std::puts("");
    return timed == frames && figures.concealed == 0;
  } catch (const std::exception& error) {
    std::printf("failed: %s\n", error.what());
    return false;
  }
}

}  // namespace

bool measure_latency(Settings settings, const std::vector<Scene>& scenes, int frames) {
  settings.patience = 1s;
  settings.warm_up_frames = std::min(frames, 15);
  std::printf("%-10s %-8s %-14s%7s %5s %9s %9s %7s %10s %7s  %7s %7s %7s %7s\n", "size", "codec",
              "payloader", "frames", "lost", "concealed", "frames/s", "Mbit/s", "median ms",
              "p99 ms", "encode", "pack", "cross", "decode");
  bool ours_held = true;
  for (const Chain& chain : chains_for(settings)) {
    settings.rtp = chain.rtp;
    settings.codec = chain.codec;
    // Ours has that of pipelines/receive. A peer that cannot keep up is not charged for a queue.
    settings.backlog = chain.codec ? 1 : 8;
    for (const Scene& scene : scenes) {
      std::printf("%-10s %-8s %-14s", scene.size.c_str(), chain.codec_name,
                  chain.rtp.sending.c_str());
      std::fflush(stdout);
      const bool held = report(settings, scene, std::max(frames / chain.share, 2));
      if (chain.rtp.sending == our_rtp.sending) ours_held &= held;
    }
  }
  return ours_held;
}

}  // namespace gpujpeg::benchmark
