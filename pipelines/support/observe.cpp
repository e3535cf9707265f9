#include "observe.hpp"

#include <utility>

namespace gpujpeg::pipelines {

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

void watch(GstElement* element, const char* pad_name,
           const std::function<void(GstBuffer*, const GstCaps*)>& on_buffer) {
  const Owned<GstPad> pad(gst_element_get_static_pad(element, pad_name));
  watch(element, pad_name, [watched = pad.get(), on_buffer](GstBuffer* buffer) {
    const Owned<GstCaps> caps(gst_pad_get_current_caps(watched));
    if (caps) on_buffer(buffer, caps.get());
  });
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

}  // namespace gpujpeg::pipelines
