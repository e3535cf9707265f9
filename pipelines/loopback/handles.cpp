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

void handle_complaint(GstMessage* message) {
  const bool is_error = GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR;
  GError* error = nullptr;
  g_autofree gchar* details = nullptr;
  (is_error ? gst_message_parse_error : gst_message_parse_warning)(message, &error, &details);
  std::string text = GST_MESSAGE_SRC_NAME(message) + (": " + take_text(error));
  // The first line of the details is only a place in the element's source.
  if (const char* cause = details ? std::strchr(details, '\n') : nullptr) text += cause;
  if (is_error) throw std::runtime_error(text);
  std::cerr << "Warning from " << text << '\n';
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
  gst_object_unref(element);  // The pipeline holds it.
  return element;
}

void Pipeline::set_state(GstState state) {
  if (gst_element_set_state(pipeline_.get(), state) != GST_STATE_CHANGE_FAILURE) return;
  check();
  throw std::runtime_error("the pipeline does not start");
}

void Pipeline::check() {
  while (const Owned<GstMessage> message{gst_bus_pop_filtered(bus_.get(), complaints)}) {
    handle_complaint(message.get());
  }
}

void Pipeline::run_to_end() {
  set_state(GST_STATE_PLAYING);
  while (true) {
    const Owned<GstMessage> message(
        gst_bus_timed_pop_filtered(bus_.get(), GST_CLOCK_TIME_NONE,
                                   static_cast<GstMessageType>(complaints | GST_MESSAGE_EOS)));
    if (GST_MESSAGE_TYPE(message.get()) == GST_MESSAGE_EOS) return;
    handle_complaint(message.get());
  }
}

}  // namespace gpujpeg::loopback
