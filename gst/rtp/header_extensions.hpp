// Gives each frame the negotiated header extensions (RFC 8285) of its own packets.
//
// From 1.24 the base class can collect them, but in one list that it empties at every push and at
// every packet out of order, and it reads none for a frame that leaves on the timeout. So they are
// kept with their frames and read here.
#pragma once

#include <gst/rtp/rtp.h>

#include <memory>
#include <optional>
#include <vector>

#include "gst/common/handles.hpp"
#include "gst/transport/rtp.hpp"

namespace gpujpeg::plugin {

/// Reads them for one frame.
class ExtensionReader {
 public:
  /// Before 1.24 only the base class knows the extensions. It reads the packet that is at hand.
  static bool is_available();

  explicit ExtensionReader(GstRTPBaseDepayload* base) : base_(base) {}

  void read(const rtp::HeaderExtension& extension, GstBuffer* frame);
  bool wants_new_caps() const { return wants_new_caps_; }

  /// False if an extension fails, which has then been posted as an error.
  bool update(GstCaps* caps);

  /// Pushes so that the base class reads nothing itself, if this class can do it instead.
  static void push(GstRTPBaseDepayload* base, Owned<GstBuffer> frame);

 private:
  using Extension = std::shared_ptr<GstRTPHeaderExtension>;

  const std::vector<Extension>& extensions();

  GstRTPBaseDepayload* base_;
  std::optional<std::vector<Extension>> extensions_;
  bool wants_new_caps_ = false;
};

}  // namespace gpujpeg::plugin
