// Owning types for the GStreamer objects that the programs here use.
#pragma once

#include <gst/gst.h>
#include <gst/video/video.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace gpujpeg::loopback {

struct Unref {
  void operator()(GstSample* sample) const { gst_sample_unref(sample); }
  void operator()(GstCaps* caps) const { gst_caps_unref(caps); }
  void operator()(GstMessage* message) const { gst_message_unref(message); }
  void operator()(GstStructure* structure) const { gst_structure_free(structure); }
  void operator()(gpointer object) const { gst_object_unref(object); }
};

template <typename T>
using Owned = std::unique_ptr<T, Unref>;

/// A raw frame with its caps.
using Frame = Owned<GstSample>;

/// Takes over `buffer`.
Frame make_frame(GstBuffer* buffer, const GstVideoInfo& info);

GstVideoInfo info_of(const Frame& frame);

/// A frame's samples on the host. CUDA memory is downloaded for it. For planar formats.
class MappedFrame {
 public:
  explicit MappedFrame(const Frame& frame, GstMapFlags flags = GST_MAP_READ);
  MappedFrame(const MappedFrame&) = delete;
  MappedFrame& operator=(const MappedFrame&) = delete;
  ~MappedFrame() { gst_video_frame_unmap(&frame_); }

  int planes() const { return GST_VIDEO_FRAME_N_PLANES(&frame_); }
  int rows(int plane) const { return GST_VIDEO_FRAME_COMP_HEIGHT(&frame_, plane); }
  std::span<std::uint8_t> row(int plane, int y) const;

 private:
  GstVideoFrame frame_{};
};

bool is_in_cuda_memory(GstBuffer* buffer);

/// Calls `on_buffer` for all that pass a pad. It may replace the buffer, or free it and leave null.
void watch(GstElement* element, const char* pad_name, std::function<void(GstBuffer*&)> on_buffer);

/// An element's `stats` at one moment. Empty for no element, or one without them.
class Stats {
 public:
  explicit Stats(GstElement* element);

  std::uint64_t count(const char* field) const;
  std::string backend() const;

 private:
  Owned<GstStructure> structure_;
};

/// Throws the errors that its elements post, and prints their warnings.
class Pipeline {
 public:
  /// In the words of gst-launch-1.0.
  explicit Pipeline(const std::string& description);
  explicit Pipeline(const std::vector<std::string>& words);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline() { stop(); }

  /// Lives as long as the pipeline. Null if there is none of that name.
  GstElement* element(const char* name) const;

  void set_state(GstState state);
  void stop() { gst_element_set_state(pipeline_.get(), GST_STATE_NULL); }

  void hide_warnings() { prints_warnings_ = false; }

  /// Handles the messages posted so far.
  void check();

  void send_end() { gst_element_send_event(pipeline_.get(), gst_event_new_eos()); }
  bool ends_within(GstClockTime time);
  void run_to_end();

 private:
  void adopt(GstElement* pipeline, GError* error);

  Owned<GstElement> pipeline_;
  Owned<GstBus> bus_;
  bool prints_warnings_ = true;
};

}  // namespace gpujpeg::loopback
