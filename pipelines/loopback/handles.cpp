#include "handles.hpp"

#include <cstring>
#include <iostream>
#include <stdexcept>

namespace gpujpeg::loopback {
namespace {

constexpr auto complaints = static_cast<GstMessageType>(GST_MESSAGE_ERROR | GST_MESSAGE_WARNING);

std::string take_text(GError* error) {
  std::string text = error->message;
  g_error_free(error);
  return text;
}

/// GStreamer calls this an "internal data stream error", or only warns and then stalls.
bool tells_of_unlinked_source(GstMessage* message, const GError* error) {
  const GstStructure* details = nullptr;
  int flow = GST_FLOW_OK;
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error_details(message, &details);
  }
  if (details) gst_structure_get_int(details, "flow-return", &flow);
  return flow == GST_FLOW_NOT_LINKED ||
         g_error_matches(error, GST_PARSE_ERROR, GST_PARSE_ERROR_DELAYED_LINK);
}

void handle_complaint(GstMessage* message, bool prints_warnings) {
  const bool is_error = GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR;
  GError* error = nullptr;
  g_autofree gchar* details = nullptr;
  (is_error ? gst_message_parse_error : gst_message_parse_warning)(message, &error, &details);
  if (tells_of_unlinked_source(message, error)) {
    g_error_free(error);
    throw std::runtime_error("the source has no video of the kind that this pipeline takes");
  }
  std::string text = GST_MESSAGE_SRC_NAME(message) + (": " + take_text(error));
  // The first line of the details is only a place in the element's source.
  if (const char* cause = details ? std::strchr(details, '\n') : nullptr) text += cause;
  if (is_error) throw std::runtime_error(text);
  if (prints_warnings) std::cerr << "Warning from " << text << '\n';
}

}  // namespace

Frame make_frame(GstBuffer* buffer, const GstVideoInfo& info) {
  const Owned<GstCaps> caps(gst_video_info_to_caps(&info));
  Frame frame(gst_sample_new(buffer, caps.get(), nullptr, nullptr));
  gst_buffer_unref(buffer);
  return frame;
}

GstVideoInfo info_of(const Frame& frame) {
  GstVideoInfo info;
  if (!gst_video_info_from_caps(&info, gst_sample_get_caps(frame.get()))) {
    throw std::runtime_error("a frame is not raw video");
  }
  return info;
}

MappedFrame::MappedFrame(const Frame& frame, GstMapFlags flags) {
  const GstVideoInfo info = info_of(frame);
  if (!gst_video_frame_map(&frame_, &info, gst_sample_get_buffer(frame.get()), flags)) {
    throw std::runtime_error("cannot map a frame");
  }
}

std::span<std::uint8_t> MappedFrame::row(int plane, int y) const {
  auto* data = static_cast<std::uint8_t*>(GST_VIDEO_FRAME_PLANE_DATA(&frame_, plane));
  return {data + std::ptrdiff_t{y} * GST_VIDEO_FRAME_PLANE_STRIDE(&frame_, plane),
          static_cast<std::size_t>(GST_VIDEO_FRAME_COMP_WIDTH(&frame_, plane))};
}

bool is_in_cuda_memory(GstBuffer* buffer) {
  return gst_memory_is_type(gst_buffer_peek_memory(buffer, 0), "gst.cuda.memory");
}

void watch(GstElement* element, const char* pad_name, std::function<void(GstBuffer*&)> on_buffer) {
  using Callback = decltype(on_buffer);
  const Owned<GstPad> pad(gst_element_get_static_pad(element, pad_name));
  gst_pad_add_probe(
      pad.get(), GST_PAD_PROBE_TYPE_BUFFER,
      [](GstPad*, GstPadProbeInfo* info, gpointer callback) {
        GstBuffer* buffer = GST_PAD_PROBE_INFO_BUFFER(info);
        (*static_cast<Callback*>(callback))(buffer);
        GST_PAD_PROBE_INFO_DATA(info) = buffer;
        return buffer ? GST_PAD_PROBE_OK : GST_PAD_PROBE_HANDLED;
      },
      new Callback(std::move(on_buffer)),
      [](gpointer callback) { delete static_cast<Callback*>(callback); });
}

Stats::Stats(GstElement* element) {
  GstStructure* structure = nullptr;
  if (element && g_object_class_find_property(G_OBJECT_GET_CLASS(element), "stats")) {
    g_object_get(element, "stats", &structure, nullptr);
  }
  structure_.reset(structure ? structure : gst_structure_new_empty("stats"));
}

std::uint64_t Stats::count(const char* field) const {
  guint64 value = 0;
  gst_structure_get_uint64(structure_.get(), field, &value);
  return value;
}

std::string Stats::backend() const {
  const gchar* backend = gst_structure_get_string(structure_.get(), "backend");
  return backend ? backend : "none";
}

Pipeline::Pipeline(const std::string& description) {
  GError* error = nullptr;
  GstElement* pipeline =
      gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  adopt(pipeline, error);
}

Pipeline::Pipeline(const std::vector<std::string>& words) {
  std::vector<const gchar*> argv(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) argv[i] = words[i].c_str();
  GError* error = nullptr;
  GstElement* pipeline =
      gst_parse_launchv_full(argv.data(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  adopt(pipeline, error);
}

void Pipeline::adopt(GstElement* pipeline, GError* error) {
  if (!pipeline) throw std::runtime_error(take_text(error));
  pipeline_.reset(GST_ELEMENT(gst_object_ref_sink(pipeline)));
  bus_.reset(gst_element_get_bus(pipeline));
}

GstElement* Pipeline::element(const char* name) const {
  GstElement* element = gst_bin_get_by_name(GST_BIN(pipeline_.get()), name);
  if (element) gst_object_unref(element);  // The pipeline holds it.
  return element;
}

void Pipeline::set_state(GstState state) {
  if (gst_element_set_state(pipeline_.get(), state) != GST_STATE_CHANGE_FAILURE) return;
  check();
  throw std::runtime_error("the pipeline does not start");
}

void Pipeline::check() {
  while (const Owned<GstMessage> message{gst_bus_pop_filtered(bus_.get(), complaints)}) {
    handle_complaint(message.get(), prints_warnings_);
  }
}

bool Pipeline::ends_within(GstClockTime time) {
  constexpr auto news = static_cast<GstMessageType>(complaints | GST_MESSAGE_EOS);
  while (const Owned<GstMessage> message{gst_bus_timed_pop_filtered(bus_.get(), time, news)}) {
    if (GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_EOS) return true;
    handle_complaint(message.get(), prints_warnings_);
  }
  return false;
}

void Pipeline::run_to_end() {
  set_state(GST_STATE_PLAYING);
  ends_within(GST_CLOCK_TIME_NONE);
}

}  // namespace gpujpeg::loopback
