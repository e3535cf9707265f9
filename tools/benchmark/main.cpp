// gpujpeg-benchmark: every chosen codec on every chosen case and size.
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "job.hpp"
#include "measure.hpp"
#include "options.hpp"

namespace gpujpeg::benchmark {
namespace {

struct Codec {
  std::string name;
  Device device;
  decltype(&gpujpeg_job) make_job;
  Accuracy accuracy;
};

/// The codecs that were asked for, or else those that can run. Says which of those cannot.
std::vector<Codec> choose_codecs(const std::vector<std::string>& names, const Result<Device>& gpu) {
  const auto is_named = [&](const char* name) { return std::ranges::count(names, name) > 0; };
  const auto is_wanted = [&](const char* name) { return names.empty() || is_named(name); };
  if (gpu) {
    std::cout << "GPU: " << gpu->name() << "\n";
  } else if (is_named("gpujpeg-cuda") || is_named("nvjpeg")) {
    throw std::runtime_error("gpujpeg-cuda and nvjpeg need a GPU: " + gpu.error().message);
  } else {
    std::cout << "No GPU, so only the CPU codecs run: " << gpu.error().message << "\n";
  }

  std::vector<Codec> codecs;
  if (gpu && is_wanted("gpujpeg-cuda")) {
    codecs.push_back({"gpujpeg-cuda", *gpu, gpujpeg_job, Accuracy::exact});
  }
  if (gpu ? is_named("gpujpeg-cpu") : is_wanted("gpujpeg-cpu")) {
    codecs.push_back({"gpujpeg-cpu", Device::cpu(), gpujpeg_job, Accuracy::exact});
  }
  if (gpu && is_wanted("nvjpeg")) {
#ifdef HAVE_NVJPEG
    codecs.push_back({"nvjpeg", *gpu, nvjpeg_encoder_job, Accuracy::close});
    codecs.push_back({"nvjpeg-hardware", *gpu, nvjpeg_hardware_job, Accuracy::close});
    codecs.push_back({"nvjpeg-hybrid", *gpu, nvjpeg_hybrid_job, Accuracy::close});
#else
    std::cout << "nvJPEG is left out: it was not installed when this program was built.\n";
#endif
  }
#ifdef HAVE_CUDA
  if (gpu && is_wanted("bus-copy"))
    codecs.push_back({"bus-copy", *gpu, bus_copy_job, Accuracy::exact});
#endif
  if (is_wanted("libjpeg-turbo")) {
    codecs.push_back({"libjpeg-turbo", Device::cpu(), libjpeg_job, Accuracy::exact});
  }
  return codecs;
}

Picture make_picture(const std::string& pattern, const Picture& source, const Size& size) {
  if (pattern == "black") return {size.width, size.height};
  if (pattern == "letterbox") return letterbox(source, size.width, size.height);
  if (pattern == "bars") return color_bars(size.width, size.height);
  if (pattern == "text") return screen_text(size.width, size.height);
  if (pattern == "noise") return noise(size.width, size.height);
  return tile(source, size.width, size.height);
}

/// Prints the table as results come, and keeps the TSV for the end.
class Report {
 public:
  Report() {
    std::printf("\n%-15s %-10s %-16s %11s %11s %7s %9s\n", "case", "size", "codec", "median us",
                "99th us", "runs", "JPEG kB");
    tsv_ << std::fixed << std::setprecision(1) << "case\tsize\tcodec\tmedian_us\tp99_us\n";
  }

  void add(const Case& kind, const Size& size, const Codec& codec, const Timing& timing,
           std::size_t jpeg_bytes) {
    start_row(kind, size, codec);
    std::printf("%11.1f %11.1f %7d %9.1f\n", timing.median_us, timing.p99_us, timing.runs,
                jpeg_bytes / 1000.0);
    std::fflush(stdout);
    tsv_ << kind.name << '\t' << size.name << '\t' << codec.name << '\t' << timing.median_us << '\t'
         << timing.p99_us << '\n';
  }

  static void add_failure(const Case& kind, const Size& size, const Codec& codec, const char* why) {
    start_row(kind, size, codec);
    std::printf("failed: %s\n", why);
    std::fflush(stdout);
  }

  std::string tsv() const { return tsv_.str(); }

 private:
  static void start_row(const Case& kind, const Size& size, const Codec& codec) {
    std::printf("%-15s %-10s %-16s ", std::string(kind.name).c_str(), size.name.c_str(),
                codec.name.c_str());
  }

  std::ostringstream tsv_;
};

/// Beyond 4K, a batch for nvJPEG would take more memory than many GPUs have.
bool is_too_large(const Case& kind, const Size& size) {
  return kind.task == Task::decode_many && std::int64_t{size.width} * size.height > 4096 * 2160;
}

int run(const Options& options) {
  const Picture source = options.picture_path.empty() ? Picture() : read_png(options.picture_path);
  std::ofstream tsv_file;
  if (!options.tsv_path.empty()) tsv_file.open(options.tsv_path);
  const Result<Device> gpu = Device::open();
  const std::vector<Codec> codecs = choose_codecs(options.codecs, gpu);

  Report report;
  bool ours_failed = false;
  for (const Size& size : options.sizes) {
    WorkloadMaker maker(gpu ? *gpu : Device::cpu(), make_picture(options.pattern, source, size),
                        options.variation);
    for (const Case& kind : options.cases) {
      if (is_too_large(kind, size)) continue;
      const Workload workload = maker.make(kind);
      for (const Codec& codec : codecs) {
        try {
          const std::unique_ptr<Job> job = codec.make_job(codec.device, workload);
          if (!job) continue;
          const std::chrono::duration<double> budget(options.seconds);
          report.add(kind, size, codec, measure(*job, workload, codec.accuracy, budget),
                     workload.jpeg.size());
        } catch (const std::exception& error) {
          Report::add_failure(kind, size, codec, error.what());
          ours_failed |= codec.make_job == gpujpeg_job;
        }
      }
    }
  }

  if (options.tsv_path.empty()) {
    std::cout << '\n' << report.tsv();
  } else if (!(tsv_file << report.tsv() << std::flush)) {
    throw std::runtime_error("cannot write " + options.tsv_path);
  }
  return ours_failed ? 1 : 0;
}

}  // namespace
}  // namespace gpujpeg::benchmark

int main(int argc, char** argv) {
  try {
    return gpujpeg::benchmark::run(gpujpeg::benchmark::parse_options(argc, argv));
  } catch (const std::exception& error) {
    std::cerr << "gpujpeg-benchmark: " << error.what() << '\n';
    return 1;
  }
}
