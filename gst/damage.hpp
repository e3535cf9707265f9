// What the decoder does about frames that do not decode, and how it tells the application.
#pragma once

#include <gst/video/gstvideodecoder.h>

#include <map>
#include <optional>
#include <string>

#include "gpujpeg/result.hpp"

namespace gpujpeg::plugin {

enum class OnCorrupt { conceal, drop, error };

GType on_corrupt_type();

/// Whether the JPEG is broken, so that part of it may still be good.
inline bool is_damage(const Error& error) {
  return error.kind == ErrorKind::corrupt || error.kind == ErrorKind::truncated;
}

/// Warns of the 1st, 10th, 100th... frame with each kind of fault, so that a bad camera floods
/// neither the bus nor the log.
class DamageReporter {
 public:
  explicit DamageReporter(GstVideoDecoder* base) : base_(base) {}

  /// A frame goes out, whole or with this damage concealed.
  void report_output(const std::optional<Error>& concealed);

  /// An error if the fault is not this frame's own, or if `policy` or `max-errors` says so.
  GstFlowReturn report_lost(const Error& error, OnCorrupt policy);

  /// Why the last frame was lost.
  const std::optional<Error>& last_loss() const { return last_loss_; }

  /// Posts "`what`: the cause" as a decoding error. Returns GST_FLOW_ERROR.
  GstFlowReturn fail(const char* what, const std::string& cause) const;

 private:
  void warn(const char* what, const Error& error);

  GstVideoDecoder* base_;
  std::map<ErrorKind, guint64> counts_;
  gint64 lost_in_a_row_ = 0;
  std::optional<Error> last_loss_;
};

}  // namespace gpujpeg::plugin
