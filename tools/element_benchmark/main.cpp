// gpujpeg-element-benchmark: our elements beside the stock ones, in real pipelines.
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <future>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <thread>
#include <vector>

#include "pipelines/support/observe.hpp"
#include "trials.hpp"

namespace gpujpeg::benchmark {
namespace {

constexpr const char* description = R"(Cases, named for where the input is:
  encode-cuda, encode-pinned, encode-pageable  I420 to a quality 85 JPEG
  decode-pinned, decode-pageable               a JPEG without restart markers to CUDA memory,
                                               or for jpegdec to system memory
  live-streams                                 encode ! decode in CUDA memory, 60 frames/s each

The cpu backend works in system memory throughout. The plugin must be installed or on
GST_PLUGIN_PATH. The exit status is 1 if our elements fail or their output is not
libjpeg-turbo's.)";

struct Options {
  std::string picture_path;
  std::string tsv_path;
  int width = 1920;
  int height = 1080;
  int frames = 1000;
  int streams = 64;
  double seconds = 0.5;
};

Options parse_options(int argc, char** argv) {
  Options options;
  g_autofree gchar* tsv_path = nullptr;
  const GOptionEntry entries[] = {
      {"width", 0, 0, G_OPTION_ARG_INT, &options.width, "A multiple of 8 (default: 1920)", "N"},
      {"height", 0, 0, G_OPTION_ARG_INT, &options.height, "A multiple of 8 (default: 1080)", "N"},
      {"frames", 0, 0, G_OPTION_ARG_INT, &options.frames,
       "The fewest to time our elements over (default: 1000)", "N"},
      {"streams", 0, 0, G_OPTION_ARG_INT, &options.streams, "In live-streams (default: 64)", "N"},
      {"seconds", 0, 0, G_OPTION_ARG_DOUBLE, &options.seconds,
       "For each measurement; live-streams gets six times that (default: 0.5)", "S"},
      {"tsv", 0, 0, G_OPTION_ARG_FILENAME, &tsv_path,
       "Write the TSV to this file, not after the table", "FILE"},
      {}};
  g_autoptr(GOptionContext) parser = g_option_context_new("PICTURE.png");
  g_option_context_add_main_entries(parser, entries, nullptr);
  g_option_context_set_summary(parser, "Times the elements, and checks their output.");
  g_option_context_set_description(parser, description);
  g_autoptr(GError) error = nullptr;
  if (!g_option_context_parse(parser, &argc, &argv, &error)) {
    throw std::runtime_error(error->message);
  }
  if (argc != 2) throw std::runtime_error("give one PNG file; --help lists the options");
  for (const int side : {options.width, options.height}) {
    if (side < 8 || side > 16384 || side % 8 != 0) {
      throw std::runtime_error("--width and --height must be multiples of 8, up to 16384");
    }
  }
  if (options.frames < 1 || options.streams < 1 ||
      !(options.seconds >= 0 && options.seconds <= 3600)) {
    throw std::runtime_error("--frames and --streams start at 1, and --seconds is 0 to 3600");
  }
  options.picture_path = argv[1];
  if (tsv_path) options.tsv_path = tsv_path;
  return options;
}

/// A driver call cannot be interrupted, so a thread that stalls in one is left behind.
Figures with_deadline(Seconds limit, std::function<Figures()> measure) {
  std::packaged_task<Figures()> task(std::move(measure));
  std::future<Figures> figures = task.get_future();
  std::thread(std::move(task)).detach();
  if (figures.wait_for(limit) == std::future_status::timeout) throw std::runtime_error("stalled");
  return figures.get();
}

Seconds patience(const Trial& trial, int spare_seconds) {
  return 2 * trial.duration + Seconds(spare_seconds);
}

std::string text_of(std::optional<double> number, int decimals) {
  std::ostringstream text;
  if (number) text << std::fixed << std::setprecision(decimals) << *number;
  return text.str();
}

class Benchmark {
 public:
  explicit Benchmark(const Options& options)
      : options_(options),
        maker_(Device::cpu(), tile(read_png(options.picture_path), options.width, options.height),
               {}) {
    if (!options.tsv_path.empty() && !(tsv_file_ = std::ofstream(options.tsv_path))) {
      throw std::runtime_error("cannot write " + options.tsv_path);
    }
  }

  /// False if our elements failed. Peers come last, so that one that crashes costs the least.
  bool run() {
    const bool on_gpu = our_backend() == "cuda";
    add_row({"case", "element", "in-flight", "frames", "frames/s", "cores", "late", "worst ms",
             "GPU MB"});
    const bool ours_worked = run_ours(on_gpu);
    run_peer("encode-pageable", "jpegenc", " quality=85", Input::pageable, encode_);
    run_peer("decode-pageable", "jpegdec", "", Input::pageable, decode_);
    run_peer("encode-pageable", "nvjpegenc", " quality=85", Input::pageable, encode_);
    run_peer("encode-cuda", "nvjpegenc", " quality=85", Input::cuda, encode_);
    run_peer("decode-pageable", "nvjpegdec", to_cuda_memory, Input::pageable, decode_);
    if (options_.tsv_path.empty()) std::cout << '\n' << tsv_.str() << std::flush;
    return ours_worked;
  }

 private:
  static constexpr const char* to_cuda_memory = " ! video/x-raw(memory:CUDAMemory)";

  static std::string our_backend() {
    pipelines::Pipeline pipeline("gpujpegenc name=first ! fakesink");
    pipeline.set_state(GST_STATE_READY);
    std::string backend = pipelines::Stats(pipeline.element("first")).backend();
    g_autofree gchar* version = gst_version_string();
    std::cout << version << ", " << backend << " backend\n\n";
    return backend;
  }

  bool run_ours(bool on_gpu) {
    const std::string backend = on_gpu ? " backend=cuda" : " backend=cpu";
    const std::string output = on_gpu ? to_cuda_memory : "";
    bool worked = true;
    for (const int depth : {1, 4}) {
      const std::string settings = " name=first max-in-flight=" + std::to_string(depth) + backend;
      const auto time = [&](const char* name, Input input, const Workload& workload) {
        if (input != Input::pageable && !on_gpu) return;
        const bool encodes = workload.task == Task::encode;
        const std::string element = encodes ? "gpujpegenc" : "gpujpegdec";
        const Trial trial{element + settings + (encodes ? "" : output), input, workload,
                          Accuracy::exact, Seconds(options_.seconds)};
        worked &= report(name, element, depth, patience(trial, 60),
                         [=, this] { return run_flat_out(trial, options_.frames, context_); });
      };
      time("encode-cuda", Input::cuda, encode_);
      time("encode-pinned", Input::pinned, encode_);
      time("encode-pageable", Input::pageable, encode_);
      time("decode-pinned", Input::pinned, decode_);
      time("decode-pageable", Input::pageable, decode_);
    }
    const Trial live{"gpujpegenc name=first" + backend + " ! gpujpegdec" + backend + output,
                     on_gpu ? Input::cuda : Input::pageable, encode_, Accuracy::exact,
                     Seconds(6 * options_.seconds)};
    return report("live-streams", std::to_string(options_.streams) + " of both", 1,
                  patience(live, 60),
                  [=, this] { return run_live(live, options_.streams, context_); }) &&
           worked;
  }

  void run_peer(const char* name, const std::string& element, const char* rest, Input input,
                const Workload& workload) {
    if (!pipelines::Owned<GstElementFactory>(gst_element_factory_find(element.c_str()))) return;
    const Trial trial{element + " name=first" + rest, input, workload, Accuracy::close,
                      Seconds(options_.seconds)};
    report(name, element, std::nullopt, patience(trial, 3),
           [trial, context = context_]() mutable { return run_flat_out(trial, 1, context); });
  }

  bool report(const char* name, const std::string& element, std::optional<int> depth, Seconds limit,
              std::function<Figures()> measure) {
    try {
      const Figures figures = with_deadline(limit, std::move(measure));
      add_row({name, element, text_of(depth, 0), text_of(figures.frames, 0),
               text_of(figures.frames_per_second, 0), text_of(figures.cpu_cores, 2),
               text_of(figures.late_frames, 0), text_of(figures.worst_latency_ms, 1),
               text_of(figures.gpu_megabytes_per_stream, 1)});
      return true;
    } catch (const std::exception& error) {
      std::printf("%-16s %-11s failed: %s\n", name, element.c_str(), error.what());
      std::fflush(stdout);
      return false;
    }
  }

  void add_row(const std::vector<std::string>& cells) {
    std::ostream& tsv = options_.tsv_path.empty() ? static_cast<std::ostream&>(tsv_) : tsv_file_;
    std::cout << std::left << std::setw(17) << cells[0] << std::setw(11) << cells[1] << std::right;
    tsv << cells[0] << '\t' << cells[1];
    for (const std::string& cell : std::span(cells).subspan(2)) {
      std::cout << std::setw(10) << cell;
      tsv << '\t' << cell;
    }
    std::cout << '\n' << std::flush;
    tsv << '\n' << std::flush;
  }

  Options options_;
  WorkloadMaker maker_;
  Workload encode_ = maker_.make({"", Task::encode, Memory::host, PixelFormat::i420, 85, true});
  Workload decode_ = maker_.make({"", Task::decode, Memory::host, PixelFormat::i420, 85, false});
  SharedContext context_;
  std::ostringstream tsv_;
  std::ofstream tsv_file_;
};

}  // namespace
}  // namespace gpujpeg::benchmark

int main(int argc, char** argv) {
  using namespace gpujpeg::benchmark;
  try {
    gst_init(nullptr, nullptr);
    Benchmark benchmark(parse_options(argc, argv));
    // Without destructors, which could wait for a stalled element.
    std::_Exit(benchmark.run() ? 0 : 1);
  } catch (const std::exception& error) {
    std::cerr << "gpujpeg-element-benchmark: " << error.what() << '\n';
    return 1;
  }
}
