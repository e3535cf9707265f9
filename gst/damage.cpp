#include "damage.hpp"

#include "element_type.hpp"
#include "messages.hpp"

namespace gpujpeg::plugin {
namespace {

/// Whether the fault lies in this one JPEG, so that the next may well decode.
bool concerns_one_frame(const Error& error) {
  return is_damage(error) || error.kind == ErrorKind::unsupported ||
         error.kind == ErrorKind::over_limit;
}

bool is_power_of_ten(guint64 count) {
  while (count >= 10 && count % 10 == 0) count /= 10;
  return count == 1;
}

}  // namespace

GType on_corrupt_type() {
  static constexpr GEnumValue values[] = {
      {int(OnCorrupt::conceal), "Keep what is intact and fill in the rest", "conceal"},
      {int(OnCorrupt::drop), "Drop the frame", "drop"},
      {int(OnCorrupt::error), "End the stream with an error", "error"},
      {}};
  static const GType type = define_enum("GstGpuJpegOnCorrupt", values);
  return type;
}

void DamageReporter::report_output(const std::optional<Error>& concealed) {
  lost_in_a_row_ = 0;
  if (concealed) warn("Concealed damage in a frame", *concealed);
}

GstFlowReturn DamageReporter::report_lost(const Error& error, OnCorrupt policy) {
  constexpr const char* failure = "Could not decode a frame";
  last_loss_ = error;
  if (!concerns_one_frame(error)) return post_error(GST_ELEMENT_CAST(base_), failure, error);
  // GST_VIDEO_DECODER_ERROR would count these too, but logs a warning for each.
  const int max_errors = gst_video_decoder_get_max_errors(base_);
  ++lost_in_a_row_;
  if (policy == OnCorrupt::error || (max_errors >= 0 && lost_in_a_row_ > max_errors)) {
    return fail(failure, error.message);
  }
  warn("Dropped a frame", error);
  return GST_FLOW_OK;
}

GstFlowReturn DamageReporter::fail(const char* what, const std::string& cause) const {
  GST_ELEMENT_ERROR(base_, STREAM, DECODE, ("%s: %s", what, cause.c_str()), (nullptr));
  return GST_FLOW_ERROR;
}

void DamageReporter::warn(const char* what, const Error& error) {
  GST_LOG_OBJECT(base_, "%s: %s", what, error.message.c_str());
  const guint64 count = ++counts_[error.kind];
  if (!is_power_of_ten(count)) return;
  GST_ELEMENT_WARNING(
      base_, STREAM, DECODE, ("%s: %s", what, error.message.c_str()),
      ("Such frames so far: %" G_GUINT64_FORMAT ". The next warning comes at ten times as many.",
       count));
}

}  // namespace gpujpeg::plugin
