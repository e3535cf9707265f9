// gpujpeg-stream-benchmark: our RTP chain beside the stock one, for latency and under loss.
#include <cstdio>
#include <iostream>
#include <sstream>
#include <stdexcept>

#include "experiments.hpp"
#include "tools/benchmark/picture.hpp"

namespace gpujpeg::benchmark {
namespace {

using pipelines::Owned;
using namespace loopback;

constexpr const char* summary =
    R"(Streams a moving picture at 60 frames per second and quality 85, with no jitter buffer.

  latency  The time from a raw frame to the decoded frame, over UDP on 127.0.0.1. With a GPU,
           both are in CUDA memory. The exit status is 1 if our chain loses or conceals a frame.
           The last columns are the median ms until the JPEG is made, its first packet is read,
           it is whole again, and it is decoded.
  loss     The share of frames shown and the PSNR of the screen, under seeded packet loss.

The plugin must be installed or on GST_PLUGIN_PATH.)";

struct Options {
  bool is_latency = false;
  std::string source_path;
  std::string sizes;
  std::string picture_path;
  int frames = 400;
  int seed = 1;
  Settings settings;
};

Options parse_options(int argc, char** argv) {
  Options options;
  g_autofree gchar* sizes = nullptr;
  g_autofree gchar* picture = nullptr;
  const GOptionEntry entries[] = {
      {"sizes", 0, 0, G_OPTION_ARG_STRING, &sizes,
       "Default: 1920x1080, and for latency 3840x2160 too", "WxH,..."},
      {"frames", 0, 0, G_OPTION_ARG_INT, &options.frames, "For each row (default: 400)", "N"},
      {"mtu", 0, 0, G_OPTION_ARG_INT, &options.settings.mtu,
       "The largest RTP packet (default: 1400)", "BYTES"},
      {"seed", 0, 0, G_OPTION_ARG_INT, &options.seed, "Of the loss (default: 1)", "N"},
      {"picture", 0, 0, G_OPTION_ARG_FILENAME, &picture,
       "Save the screens at the end of a lossy stream, side by side", "FILE.jpg"},
      {}};
  g_autoptr(GOptionContext) parser = g_option_context_new("latency|loss PICTURE.png");
  g_option_context_add_main_entries(parser, entries, nullptr);
  g_option_context_set_summary(parser, summary);
  g_autoptr(GError) error = nullptr;
  if (!g_option_context_parse(parser, &argc, &argv, &error)) {
    throw std::runtime_error(error->message);
  }
  options.is_latency = argc == 3 && g_str_equal(argv[1], "latency");
  if (argc != 3 || !(options.is_latency || g_str_equal(argv[1], "loss"))) {
    throw std::runtime_error("give latency or loss, and one PNG file; --help lists the options");
  }
  if (options.frames < 1 || options.frames > 1000000) {
    throw std::runtime_error("--frames must be from 1 to 1000000");
  }
  if (options.settings.mtu < 256 || options.settings.mtu > 65000) {
    throw std::runtime_error("--mtu must be from 256 to 65000");
  }
  if (picture && options.is_latency) throw std::runtime_error("--picture is for loss");
  options.source_path = argv[2];
  options.sizes = sizes ? sizes : options.is_latency ? "1920x1080,3840x2160" : "1920x1080";
  if (picture) options.picture_path = picture;
  return options;
}

/// In JPEG's own colour space, so that no chain converts and all code the same samples.
Frame to_i420(const Picture& picture) {
  GstVideoInfo rgb;
  gst_video_info_set_format(&rgb, GST_VIDEO_FORMAT_RGB, picture.width, picture.height);
  rgb.fps_n = 60;
  const Owned<GstCaps> caps(gst_caps_from_string("video/x-raw,format=I420,colorimetry=1:4:0:0"));
  const Frame from = make_frame(gst_buffer_new_memdup(picture.pixels.data(), rgb.size), rgb);
  g_autoptr(GError) error = nullptr;
  const Frame to(gst_video_convert_sample(from.get(), caps.get(), GST_CLOCK_TIME_NONE, &error));
  if (!to) throw std::runtime_error(error->message);
  GstVideoInfo i420 = info_of(to);
  i420.fps_n = 60;
  i420.fps_d = 1;
  return make_frame(gst_buffer_ref(gst_sample_get_buffer(to.get())), i420);
}

std::vector<Scene> make_scenes(const Options& options) {
  const Picture picture = read_png(options.source_path);
  std::vector<Scene> scenes;
  std::istringstream list(options.sizes + ',');
  for (std::string size; std::getline(list, size, ',');) {
    std::istringstream text(size);
    int width = 0;
    int height = 0;
    const auto is_side = [](int side) { return side >= 8 && side <= 8192 && side % 8 == 0; };
    if (!(text >> width && text.get() == 'x' && text >> height && text.eof()) || !is_side(width) ||
        !is_side(height)) {
      throw std::runtime_error("'" + size + "' is not WxH in multiples of 8, up to 8192");
    }
    scenes.push_back({size, Panorama(to_i420(tile(picture, width, height)))});
  }
  return scenes;
}

bool run(Options options) {
  const std::vector<Scene> scenes = make_scenes(options);
  if (!options.is_latency && scenes.size() != 1) throw std::runtime_error("loss takes one size");
  Settings& settings = options.settings;
  const bool has_gpu = cuda_memory_works();
  settings.backend = has_gpu ? "cuda" : "cpu";
  settings.cuda_memory = has_gpu && options.is_latency;
  g_autofree gchar* version = gst_version_string();
  std::printf("%s, %s backend, frames in %s memory, MTU %d\n\n", version, settings.backend.c_str(),
              settings.cuda_memory ? "CUDA" : "system", settings.mtu);
  if (options.is_latency) return measure_latency(settings, scenes, options.frames);
  measure_loss(settings, scenes[0], options.frames, options.seed, options.picture_path);
  return true;
}

}  // namespace
}  // namespace gpujpeg::benchmark

int main(int argc, char** argv) {
  using namespace gpujpeg::benchmark;
  try {
    gst_init(nullptr, nullptr);
    return run(parse_options(argc, argv)) ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << "gpujpeg-stream-benchmark: " << error.what() << '\n';
    return 1;
  }
}
