#include "messages.hpp"

#include "handles.hpp"

GST_DEBUG_CATEGORY(gpujpeg_debug);

namespace gpujpeg::plugin {
namespace {

bool is_power_of_ten(guint64 count) {
  while (count >= 10 && count % 10 == 0) count /= 10;
  return count == 1;
}

}  // namespace

GstFlowReturn post_error(GstElement* element, const std::string& what, const Error& error) {
  const std::string text = what + ": " + error.message;
  switch (error.kind) {
    case ErrorKind::out_of_memory:
      GST_ELEMENT_ERROR(element, RESOURCE, NO_SPACE_LEFT, ("%s", text.c_str()), (nullptr));
      break;
    case ErrorKind::device:
      GST_ELEMENT_ERROR(element, RESOURCE, FAILED, ("%s", text.c_str()), (nullptr));
      break;
    default:
      GST_ELEMENT_ERROR(element, STREAM, FORMAT, ("%s", text.c_str()), (nullptr));
  }
  return GST_FLOW_ERROR;
}

void post_exception(GstElement* element, const std::exception& exception) noexcept {
  GST_ELEMENT_ERROR(element, CORE, FAILED, ("Internal error: %s", exception.what()), (nullptr));
}

void post_refused_caps(GstElement* element, const GstCaps* offered) {
  const Owned<gchar> text(gst_caps_to_string(offered));
  GST_ELEMENT_WARNING(element, CORE, NEGOTIATION, ("Downstream accepts none of: %s", text.get()),
                      (nullptr));
}

GstFlowReturn negotiation_failure(GstPad* source) {
  return GST_PAD_IS_FLUSHING(source) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
}

void WarningLimit::warn(GstElement* element, const char* what, const Error& error) {
  GST_LOG_OBJECT(element, "%s: %s", what, error.message.c_str());
  const guint64 count = ++counts_[error.kind];
  if (!is_power_of_ten(count)) return;
  GST_ELEMENT_WARNING(
      element, STREAM, DECODE, ("%s: %s", what, error.message.c_str()),
      ("Such frames so far: %" G_GUINT64_FORMAT ". The next warning comes at ten times as many.",
       count));
}

}  // namespace gpujpeg::plugin
