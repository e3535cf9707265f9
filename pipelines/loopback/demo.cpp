// The program behind pipelines/demo: streams a source on loopback and says how that went.
#include <png.h>

#include <iostream>
#include <map>
#include <mutex>
#include <optional>
#include <stdexcept>

#include "sources.hpp"
#include "stream.hpp"

namespace gpujpeg::loopback {
namespace {

using pipelines::Owned;

struct Options {
  Settings settings{.rtp = our_link};
  int frames = 600;
  bool pan = false;
  std::string output = "demo.png";
  std::vector<std::string> source;
};

Options parse_options(int argc, char** argv) {
  Options options;
  g_autofree gchar* backend = nullptr;
  g_autofree gchar* output = nullptr;
  gboolean pan = FALSE;
  const GOptionEntry entries[] = {
      {"backend", 0, 0, G_OPTION_ARG_STRING, &backend, "auto, cuda or cpu", "NAME"},
      {"quality", 0, 0, G_OPTION_ARG_INT, &options.settings.quality, "JPEG quality", "N"},
      {"mtu", 0, 0, G_OPTION_ARG_INT, &options.settings.mtu, "The largest RTP packet", "BYTES"},
      {"frames", 0, 0, G_OPTION_ARG_INT, &options.frames, "How many to send at most", "N"},
      {"pan", 0, 0, G_OPTION_ARG_NONE, &pan, "Pan over the source's first frame", nullptr},
      {"output", 0, 0, G_OPTION_ARG_FILENAME, &output, "Where to save a received frame", "PNG"},
      {}};
  g_autoptr(GOptionContext) context = g_option_context_new("SOURCE...");
  g_option_context_set_summary(context, "SOURCE gives I420, in the words of gst-launch-1.0.");
  g_option_context_add_main_entries(context, entries, nullptr);
  g_autoptr(GError) error = nullptr;
  if (!g_option_context_parse(context, &argc, &argv, &error)) {
    throw std::runtime_error(error->message);
  }
  if (argc < 2) throw std::runtime_error("no source is given; pipelines/demo is the easy way");
  if (backend) options.settings.backend = backend;
  if (output) options.output = output;
  options.pan = pan;
  options.source.assign(argv + 1, argv + argc);
  return options;
}

/// Compares some of the frames with what was sent: all would take a CPU core's worth.
class Comparison {
 public:
  void on_sent(int number, const Frame& frame) {
    if (!frame || number % interval != 0) return;
    const std::scoped_lock lock(mutex_);
    originals_[number].reset(gst_sample_ref(frame.get()));
    originals_.erase(number - 8 * interval);  // Still here only if it was lost.
  }

  void on_received(int number, Frame frame) {
    std::unique_lock lock(mutex_);
    const auto original = originals_.extract(number);
    lock.unlock();
    if (!original) return;
    error_.add(original.mapped(), frame);
    latest_ = std::move(frame);
  }

  double psnr_db() const { return error_.psnr_db(); }

  /// The last frame that was compared, if any was.
  const Frame& latest() const { return latest_; }

 private:
  static constexpr int interval = 20;

  std::mutex mutex_;
  std::map<int, Frame> originals_;
  Frame latest_;
  SquaredError error_;
};

// GStreamer's own PNG encoder would bring over fifty more packages with it.
void save_png(const Frame& frame, const std::string& path) {
  // Plain caps: CUDA memory downloads itself when it is mapped.
  const Frame plain =
      make_frame(gst_buffer_ref(gst_sample_get_buffer(frame.get())), info_of(frame));
  const Owned<GstCaps> caps(gst_caps_from_string("video/x-raw,format=RGB"));
  const Frame rgb(gst_video_convert_sample(plain.get(), caps.get(), GST_CLOCK_TIME_NONE, nullptr));
  if (!rgb) throw std::runtime_error("the picture cannot be converted to RGB");

  const GstVideoInfo info = info_of(rgb);
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = info.width;
  png.height = info.height;
  png.format = PNG_FORMAT_RGB;
  png.flags = PNG_IMAGE_FLAG_FAST;
  if (!png_image_write_to_file(&png, path.c_str(), 0, MappedFrame(rgb).row(0, 0).data(),
                               info.stride[0], nullptr)) {
    throw std::runtime_error("cannot write " + path + ": " + png.message);
  }
}

void explain_shortfalls(const Figures& figures, double wanted_per_second) {
  if (figures.received > 1 && figures.frames_per_second < 0.97 * wanted_per_second) {
    std::cout << "This machine did not hold " << wanted_per_second
              << " frames per second. Try a smaller --size or --fps.\n";
  }
  if (const int harmed = figures.sent - figures.received + figures.concealed; harmed > 0) {
    std::cout << harmed << " frames were skipped or concealed, because this machine fell behind.\n";
  }
}

void run(Options options) {
  options.settings.cuda_memory = options.settings.backend != "cpu" && cuda_memory_works();
  Capture capture(options.source);
  Frame first = capture.next();
  if (!first) throw std::runtime_error("the source has no video");
  const GstVideoInfo video = info_of(first);
  if (GST_VIDEO_INFO_FORMAT(&video) != GST_VIDEO_FORMAT_I420) {
    throw std::runtime_error("the source must give I420");
  }
  std::optional<Panorama> panorama;
  if (options.pan) panorama.emplace(Frame(gst_sample_ref(first.get())));

  const double per_second = static_cast<double>(video.fps_n) / video.fps_d;
  std::cout << "Streaming " << video.width << 'x' << video.height << " at " << per_second
            << " frames per second over RTP/UDP on 127.0.0.1" << std::endl;
  Comparison comparison;
  const Figures figures = stream(
      options.settings,
      [&](int number) -> Frame {
        if (number == options.frames) return nullptr;
        Frame frame = first      ? std::move(first)
                      : panorama ? panorama->frame(number)
                                 : capture.next();
        comparison.on_sent(number, frame);
        return frame;
      },
      [&](int number, Frame frame) { comparison.on_received(number, std::move(frame)); });

  std::cout << '\n' << figures;
  if (comparison.latest()) {
    std::cout << "PSNR:     " << comparison.psnr_db() << " dB\n";
    save_png(comparison.latest(), options.output);
    std::cout << "Picture:  " << options.output << '\n';
  }
  explain_shortfalls(figures, per_second);
  if (!comparison.latest()) throw std::runtime_error("too few frames arrived to save one");
}

}  // namespace
}  // namespace gpujpeg::loopback

int main(int argc, char** argv) {
  gst_init(nullptr, nullptr);
  try {
    gpujpeg::loopback::run(gpujpeg::loopback::parse_options(argc, argv));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "demo: " << error.what() << '\n';
    return 1;
  }
}
