#include "stream.hpp"

#include <gst/app/gstappsink.h>
#include <gst/app/gstappsrc.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <iomanip>
#include <map>
#include <mutex>
#include <sstream>
#include <stdexcept>
#include <thread>

namespace gpujpeg::loopback {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int rtp_clock_rate = 90000;
constexpr const char* cuda_caps = "video/x-raw(memory:CUDAMemory)";

/// After the last frame is sent, those that have not come within this time are lost.
constexpr auto patience = 5s;

std::string describe(const Settings& settings, const GstVideoInfo& video) {
  // A frame leaves as one burst of packets. This holds several, at any usual quality.
  const auto socket_bytes = std::clamp<std::int64_t>(
      std::int64_t{2} * video.width * video.height, std::int64_t{4} << 20, std::int64_t{256} << 20);
  g_autofree gchar* colorimetry = gst_video_colorimetry_to_string(&video.colorimetry);
  std::ostringstream text;
  text << "appsrc name=source format=time block=true max-bytes=1"
       << (settings.cuda_memory ? std::string(" ! cudaupload ! ") + cuda_caps : "")
       << " ! gpujpegenc name=encoder subsampling=420 backend=" << settings.backend
       << " quality=" << settings.quality << " ! rtpjpegpay timestamp-offset=0 mtu=" << settings.mtu
       << " ! udpsink name=sender host=127.0.0.1 sync=false async=false";
  text << " udpsrc name=receiver address=127.0.0.1 port=0 reuse=false retrieve-sender-address=false"
       << " mtu=" << settings.mtu << " buffer-size=" << socket_bytes
       << " ! application/x-rtp,media=video,encoding-name=JPEG,payload=26,clock-rate="
       << rtp_clock_rate << ",x-dimensions=(string)\"" << video.width << ',' << video.height << '"'
       << " ! rtpjpegdepay name=depayloader"
       << " ! queue max-size-buffers=60 max-size-bytes=0 max-size-time=0"
       << " ! gpujpegdec name=decoder backend=" << settings.backend << " ! "
       << (settings.cuda_memory ? cuda_caps : "video/x-raw")
       << ",format=" << GST_VIDEO_INFO_NAME(&video)
       << (colorimetry ? std::string(",colorimetry=(string)") + colorimetry : "")
       << " ! appsink name=sink sync=false async=false max-buffers=4 enable-last-sample=false";
  return text.str();
}

bool is_in_cuda_memory(GstBuffer* buffer) {
  return gst_memory_is_type(gst_buffer_peek_memory(buffer, 0), "gst.cuda.memory");
}

/// Calls `on_buffer`, which may replace the buffer, for all that pass a pad.
void watch(GstElement* element, const char* pad_name, std::function<void(GstBuffer*&)> on_buffer) {
  using Callback = decltype(on_buffer);
  const Owned<GstPad> pad(gst_element_get_static_pad(element, pad_name));
  gst_pad_add_probe(
      pad.get(), GST_PAD_PROBE_TYPE_BUFFER,
      [](GstPad*, GstPadProbeInfo* info, gpointer callback) {
        GstBuffer* buffer = GST_PAD_PROBE_INFO_BUFFER(info);
        (*static_cast<Callback*>(callback))(buffer);
        GST_PAD_PROBE_INFO_DATA(info) = buffer;
        return GST_PAD_PROBE_OK;
      },
      new Callback(std::move(on_buffer)),
      [](gpointer callback) { delete static_cast<Callback*>(callback); });
}

/// Gives a packet the time that its frame had at the sender, which tells which frame it is.
void stamp_with_rtp_time(GstBuffer*& packet) {
  guint32 ticks = 0;
  gst_buffer_extract(packet, 4, &ticks, sizeof ticks);
  packet = gst_buffer_make_writable(packet);
  GST_BUFFER_PTS(packet) = gst_util_uint64_scale(g_ntohl(ticks), GST_SECOND, rtp_clock_rate);
}

std::string backend_of(GstElement* element) {
  GstStructure* stats = nullptr;
  g_object_get(element, "stats", &stats, nullptr);
  const Owned<GstStructure> owned(stats);
  const gchar* backend = gst_structure_get_string(stats, "backend");
  return backend ? backend : "none";
}

/// Notes what passes, from the streaming threads.
class Meter {
 public:
  void on_raw_frame(int number, GstBuffer* buffer) {
    const std::scoped_lock lock(mutex_);
    departures_[number] = Clock::now();
    figures_.sent += 1;
    figures_.sent_from_cuda_memory += is_in_cuda_memory(buffer);
  }

  void on_jpeg(GstBuffer* buffer) {
    const std::scoped_lock lock(mutex_);
    jpeg_bytes_ += gst_buffer_get_size(buffer);
  }

  void on_decoded_frame(int number, GstBuffer* buffer) {
    const std::scoped_lock lock(mutex_);
    last_arrival_ = Clock::now();
    if (figures_.received++ == 0) first_arrival_ = last_arrival_;
    figures_.received_in_cuda_memory += is_in_cuda_memory(buffer);
    figures_.latencies_ms.push_back((last_arrival_ - departures_[number]) / 1.0ms);
    departures_.erase(number);
  }

  Figures figures() {
    const std::scoped_lock lock(mutex_);
    Figures figures = figures_;
    std::ranges::sort(figures.latencies_ms);
    if (figures.received > 1) {
      figures.frames_per_second =
          (figures.received - 1) / ((last_arrival_ - first_arrival_) / 1.0s);
      figures.megabits_per_second = 8e-6 * jpeg_bytes_ / figures.sent * figures.frames_per_second;
    }
    return figures;
  }

 private:
  std::mutex mutex_;
  Figures figures_;
  std::map<int, Clock::time_point> departures_;
  Clock::time_point first_arrival_;
  Clock::time_point last_arrival_;
  std::uint64_t jpeg_bytes_ = 0;
};

class Loopback {
 public:
  Loopback(const Settings& settings, const GstVideoInfo& video)
      : period_(gst_util_uint64_scale(GST_SECOND, video.fps_d, video.fps_n)),
        pipeline_(describe(settings, video)) {
    GstElement* encoder = pipeline_.element("encoder");
    watch(encoder, "sink", [this](GstBuffer* raw) { meter_.on_raw_frame(number_of(raw), raw); });
    watch(encoder, "src", [this](GstBuffer* jpeg) { meter_.on_jpeg(jpeg); });
    watch(pipeline_.element("depayloader"), "sink", stamp_with_rtp_time);
    watch(pipeline_.element("decoder"), "src",
          [this](GstBuffer* raw) { meter_.on_decoded_frame(number_of(raw), raw); });

    pipeline_.set_state(GST_STATE_READY);  // The receiver takes a free port.
    int port = 0;
    g_object_get(pipeline_.element("receiver"), "port", &port, nullptr);
    g_object_set(pipeline_.element("sender"), "port", port, nullptr);
    pipeline_.set_state(GST_STATE_PLAYING);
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
    figures.encoder_backend = backend_of(pipeline_.element("encoder"));
    figures.decoder_backend = backend_of(pipeline_.element("decoder"));
    return figures;
  }

 private:
  int number_of(GstBuffer* buffer) const {
    return static_cast<int>((GST_BUFFER_PTS(buffer) + period_ / 2) / period_);
  }

  /// Returns the number of frames.
  int send(Frame frame, const Source& source) {
    auto* input = GST_APP_SRC(pipeline_.element("source"));
    gst_app_src_set_caps(input, gst_sample_get_caps(frame.get()));
    const std::chrono::nanoseconds period(period_);
    int number = 0;
    for (auto due = Clock::now(); frame; frame = source(++number)) {
      std::this_thread::sleep_until(due);
      // Making up for more than a few frames at once would overrun the socket.
      due = std::max(due + period, Clock::now() - 3 * period);

      GstBuffer* buffer = gst_buffer_ref(gst_sample_get_buffer(frame.get()));
      GST_BUFFER_PTS(buffer) = GST_BUFFER_DTS(buffer) = number * period_;
      GST_BUFFER_DURATION(buffer) = period_;
      if (gst_app_src_push_buffer(input, buffer) != GST_FLOW_OK) break;
    }
    return number;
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
      if (Clock::now() - last_activity > patience) return;
    }
  }

  GstClockTime period_;
  Meter meter_;
  Pipeline pipeline_;
};

}  // namespace

std::ostream& operator<<(std::ostream& out, const Figures& figures) {
  const bool cuda_memory = figures.sent_from_cuda_memory == figures.sent &&
                           figures.received_in_cuda_memory == figures.received;
  out << std::fixed << std::setprecision(1) << "Backend:  " << figures.encoder_backend
      << " encoder, " << figures.decoder_backend << " decoder, frames in "
      << (cuda_memory ? "CUDA" : "system") << " memory\n"
      << "Frames:   " << figures.sent << " sent, " << figures.received << " received, "
      << figures.frames_per_second << " per second\n"
      << "Bitrate:  " << figures.megabits_per_second << " Mbit/s\n";
  if (const auto& times = figures.latencies_ms; !times.empty()) {
    out << "Latency:  " << times[times.size() / 2] << " ms median, "
        << times[times.size() * 99 / 100] << " ms 99th percentile\n";
  }
  return out;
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
