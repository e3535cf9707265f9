#include "transport.hpp"

#include <algorithm>
#include <sstream>

namespace gpujpeg::loopback {
namespace {

std::string describe_network(const Settings& settings, const GstVideoInfo& video) {
  if (settings.is_simulated()) return "identity";  // It takes lists of packets apart.
  // A frame leaves as one burst of packets. This holds several, at any usual quality.
  const auto socket_bytes = std::clamp<std::int64_t>(
      std::int64_t{2} * video.width * video.height, std::int64_t{4} << 20, std::int64_t{256} << 20);
  std::ostringstream text;
  text << "udpsink name=sender host=127.0.0.1 sync=false async=false enable-last-sample=false"
       << " udpsrc name=receiver address=127.0.0.1 port=0 reuse=false retrieve-sender-address=false"
       << " mtu=" << settings.mtu << " buffer-size=" << socket_bytes
       << " caps=\"application/x-rtp,media=video,encoding-name=JPEG,payload=26,clock-rate="
       << rtp_clock_rate << ",x-dimensions=(string)\\\"" << video.width << ',' << video.height
       << "\\\"\"";
  return text.str();
}

Pair named_ends(const Settings& settings) {
  return {settings.rtp.sending + " name=payloader mtu=" + std::to_string(settings.mtu),
          settings.rtp.receiving + " name=depayloader"};
}

}  // namespace

std::string describe_transport(const Settings& settings, const GstVideoInfo& video) {
  if (settings.uses_link()) {
    const Pair link = describe_link(settings);
    return link.sending + " " + link.receiving;
  }
  const Pair ends = named_ends(settings);
  return ends.sending + " timestamp-offset=0 ! " + describe_network(settings, video) + " ! " +
         ends.receiving;
}

Pair describe_link(const Settings& settings) {
  const Pair ends = named_ends(settings);
  std::string key = " ";
  if (!settings.key_file.empty()) key += pipelines::launch_line({"key-file=" + settings.key_file});
  return {ends.sending + " host=127.0.0.1 sync=false async=false" + key,
          ends.receiving + " address=127.0.0.1 port=0" + key};
}

void SenderTime::operator()(GstBuffer*& jpeg) {
  const auto ticks = static_cast<guint32>(GST_BUFFER_OFFSET(jpeg));
  first_ticks_ = first_ticks_.value_or(ticks);
  jpeg = gst_buffer_make_writable(jpeg);
  jpeg->pts = jpeg->dts = gst_util_uint64_scale(ticks - *first_ticks_, GST_SECOND, rtp_clock_rate);
}

void connect_and_play(const Settings& settings, pipelines::Pipeline& pipeline) {
  if (!settings.is_simulated()) {
    GstElement* const receiver =
        pipeline.element(settings.uses_link() ? "depayloader" : "receiver");
    GstElement* const sender = pipeline.element(settings.uses_link() ? "payloader" : "sender");
    pipeline.set_state(GST_STATE_READY);
    if (settings.uses_link()) gst_element_set_state(receiver, GST_STATE_PAUSED);
    int port = 0;
    g_object_get(receiver, "port", &port, nullptr);
    g_object_set(sender, "port", port, nullptr);
  }
  pipeline.set_state(GST_STATE_PLAYING);
}

}  // namespace gpujpeg::loopback
