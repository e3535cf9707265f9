#include "stream.hpp"

#include <gst/app/gstappsink.h>
#include <gst/app/gstappsrc.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <stdexcept>
#include <thread>
#include <utility>
#include "pipelines/support/observe.hpp"
#include "pipelines/support/pipeline.hpp"
#include "transport.hpp"

namespace gpujpeg::loopback {
namespace {

using pipelines::Owned;
using pipelines::Pipeline;
using pipelines::Stats;
using pipelines::watch;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr const char* cuda_caps = "video/x-raw(memory:CUDAMemory)";

Pair our_codec(const Settings& settings, const GstVideoInfo& video, const std::string& memory) {
  g_autofree gchar* colorimetry = gst_video_colorimetry_to_string(&video.colorimetry);
  return {"gpujpegenc name=encoder subsampling=420 backend=" + settings.backend +
              " quality=" + std::to_string(settings.quality),
          "gpujpegdec name=decoder backend=" + settings.backend + " ! " + memory +
              ",format=" + GST_VIDEO_INFO_NAME(&video) +
              (colorimetry ? std::string(",colorimetry=(string)") + colorimetry : "")};
}

std::string describe(const Settings& settings, const GstVideoInfo& video) {
  const Pair codec = describe_codec(settings, video);
  return codec.sending + " ! " + describe_transport(settings, video) + " ! " + codec.receiving;
}

/// Gives a packet the time that its frame had at the sender, which tells which frame it is.
void stamp_with_rtp_time(GstBuffer*& packet) {
  guint32 ticks = 0;
  gst_buffer_extract(packet, 4, &ticks, sizeof ticks);
  packet = gst_buffer_make_writable(packet);
  GST_BUFFER_PTS(packet) = gst_util_uint64_scale(g_ntohl(ticks), GST_SECOND, rtp_clock_rate);
}

class Loopback {
 public:
  Loopback(const Settings& settings, const GstVideoInfo& video)
      : period_(gst_util_uint64_scale(GST_SECOND, video.fps_d, video.fps_n)),
        is_simulated_(settings.is_simulated()),
        patience_(settings.patience),
        meter_(settings.warm_up_frames),
        pipeline_(describe(settings, video)) {
    watch(pipeline_.element("start"), "src",
          [this](GstBuffer* raw) { meter_.on_raw_frame(number_of(raw), raw); });
    watch(pipeline_.element("payloader"), "sink",
          [this](GstBuffer* jpeg) { meter_.on_jpeg(number_of(jpeg), jpeg); });
    if (settings.uses_link()) {
      watch(pipeline_.element("depayloader"), "src", SenderTime());
      // The link does not show its packets.
      watch(pipeline_.element("depayloader"), "src",
            [this](GstBuffer* jpeg) { meter_.on_first_packet(number_of(jpeg)); });
    }
    watch(pipeline_.element("depayloader"), "src",
          [this](GstBuffer* jpeg) { meter_.on_received_jpeg(number_of(jpeg)); });
    watch(pipeline_.element("sink"), "sink",
          [this](GstBuffer* raw) { meter_.on_decoded_frame(number_of(raw), raw); });
    if (is_simulated_) {
      pipeline_.hide_warnings();  // They would all be of the loss that was asked for.
      watch(pipeline_.element("depayloader"), "sink",
            [this, loses_packet = settings.loses_packet](GstBuffer*& packet) {
              if (loses_packet(number_of(packet))) gst_clear_buffer(&packet);
            });
    } else if (!settings.uses_link()) {
      watch(pipeline_.element("depayloader"), "sink",
            [this, last = GST_CLOCK_TIME_NONE](GstBuffer*& packet) mutable {
              stamp_with_rtp_time(packet);
              if (std::exchange(last, packet->pts) != packet->pts)
                meter_.on_first_packet(number_of(packet));
            });
    }
    connect_and_play(settings, pipeline_);
  }

  Figures run(Frame first, const Source& source, const Sink& sink) {
    std::future<int> sending =
        std::async(std::launch::async, [&] { return send(std::move(first), source); });
    try {
      receive(sending, sink);
    } catch (...) {
      pipeline_.stop();  // Ends send(), which the future waits for.
      throw;
    }
    Figures figures = meter_.figures();
    figures.encoder_backend = Stats(pipeline_.element("encoder")).backend();
    figures.decoder_backend = Stats(pipeline_.element("decoder")).backend();
    figures.concealed = Stats(pipeline_.element("depayloader")).count("frames-concealed");
    return figures;
  }

 private:
  int number_of(GstBuffer* buffer) const {
    return static_cast<int>((GST_BUFFER_PTS(buffer) + period_ / 2) / period_);
  }

  /// Returns the number of frames.
  int send(Frame frame, const Source& source) {
    GstElement* const input = pipeline_.element("source");
    const int frames = feed(input, std::move(frame), source, period_, !is_simulated_);
    if (is_simulated_) gst_app_src_end_of_stream(GST_APP_SRC(input));
    return frames;
  }

  void receive(std::future<int>& sending, const Sink& sink) {
    auto* output = GST_APP_SINK(pipeline_.element("sink"));
    int last_sent = G_MAXINT;
    auto last_activity = Clock::now();
    for (int last_received = -1; last_received < last_sent;) {
      Frame frame(gst_app_sink_try_pull_sample(output, 50 * GST_MSECOND));
      pipeline_.check();
      if (frame || sending.valid()) last_activity = Clock::now();
      if (frame) {
        last_received = number_of(gst_sample_get_buffer(frame.get()));
        sink(last_received, std::move(frame));
      }
      if (sending.valid() && sending.wait_for(0s) == std::future_status::ready) {
        last_sent = sending.get() - 1;
      }
      if (is_simulated_ ? gst_app_sink_is_eos(output) : Clock::now() - last_activity > patience_) {
        return;
      }
    }
  }

  GstClockTime period_;
  bool is_simulated_;
  std::chrono::milliseconds patience_;
  Meter meter_;
  Pipeline pipeline_;
};

}  // namespace

// The sender is one thread and the receiver another, so a frame's first packets are read while its
// last are written.
Pair describe_codec(const Settings& settings, const GstVideoInfo& video) {
  const std::string memory = settings.cuda_memory ? cuda_caps : "video/x-raw";
  const Pair codec = settings.codec.value_or(our_codec(settings, video, memory));
  const std::string upload = settings.cuda_memory ? "cudaupload ! " : "";
  // This keeps the socket drained while a frame is decoded. Our decoder needs none on a GPU,
  // and waking its thread would add a third to its time.
  const std::string queue = settings.cuda_memory && !settings.codec
                                ? ""
                                : "queue max-size-bytes=0 max-size-time=0 max-size-buffers=" +
                                      std::to_string(settings.backlog) +
                                      (settings.is_simulated() ? " ! " : " leaky=downstream ! ");
  return {"appsrc name=source format=time block=true max-bytes=1 ! " + upload +
              "capsfilter name=start caps=" + memory + " ! " + codec.sending,
          queue + codec.receiving + " ! appsink name=sink caps=" + memory +
              " sync=false async=false max-buffers=4 enable-last-sample=false"};
}

int feed(GstElement* appsrc, Frame frame, const Source& source, GstClockTime duration,
         bool is_paced) {
  gst_app_src_set_caps(GST_APP_SRC(appsrc), gst_sample_get_caps(frame.get()));
  const std::chrono::nanoseconds period(duration);
  int number = 0;
  for (auto due = Clock::now(); frame; frame = source(++number)) {
    if (is_paced) std::this_thread::sleep_until(due);
    // Making up for more than a few frames at once would overrun the socket.
    due = std::max(due + period, Clock::now() - 3 * period);

    GstBuffer* buffer = gst_buffer_ref(gst_sample_get_buffer(frame.get()));
    GST_BUFFER_PTS(buffer) = GST_BUFFER_DTS(buffer) = number * duration;
    GST_BUFFER_DURATION(buffer) = duration;
    if (gst_app_src_push_buffer(GST_APP_SRC(appsrc), buffer) != GST_FLOW_OK) break;
  }
  return number;
}

bool cuda_memory_works() {
  const Owned<GstElementFactory> upload(gst_element_factory_find("cudaupload"));
  const Owned<GstElementFactory> factory(gst_element_factory_find("gpujpegenc"));
  const Owned<GstCaps> caps(gst_caps_from_string(cuda_caps));
  if (!upload || !factory || !gst_element_factory_can_sink_any_caps(factory.get(), caps.get())) {
    return false;
  }
  try {
    Pipeline("appsrc ! gpujpegenc backend=cuda ! fakesink").set_state(GST_STATE_PAUSED);
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

Figures stream(const Settings& settings, const Source& source, const Sink& sink) {
  Frame first = source(0);
  if (!first) throw std::runtime_error("the source has no video");
  const GstVideoInfo video = info_of(first);
  if (video.fps_n <= 0) throw std::runtime_error("the source has no frame rate");
  return Loopback(settings, video).run(std::move(first), source, sink);
}

}  // namespace gpujpeg::loopback
