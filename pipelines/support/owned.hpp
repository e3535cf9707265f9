// An owning type for GStreamer's objects.
#pragma once

#include <gst/gst.h>

#include <memory>

namespace gpujpeg::pipelines {

struct Unref {
  void operator()(GstSample* sample) const { gst_sample_unref(sample); }
  void operator()(GstBuffer* buffer) const { gst_buffer_unref(buffer); }
  void operator()(GstEvent* event) const { gst_event_unref(event); }
  void operator()(GstCaps* caps) const { gst_caps_unref(caps); }
  void operator()(GstMessage* message) const { gst_message_unref(message); }
  void operator()(GstStructure* structure) const { gst_structure_free(structure); }
  void operator()(gpointer object) const { gst_object_unref(object); }
};

template <typename T>
using Owned = std::unique_ptr<T, Unref>;

}  // namespace gpujpeg::pipelines
