// Preloaded, it holds up the first pad that rtspsrc adds, as a busy machine sometimes does.
#include <dlfcn.h>
#include <gst/gst.h>

#include <atomic>

__attribute__((visibility("default"))) gboolean gst_element_add_pad(GstElement* element,
                                                                    GstPad* pad) {
  static const auto real =
      reinterpret_cast<decltype(&gst_element_add_pad)>(dlsym(RTLD_NEXT, "gst_element_add_pad"));
  static std::atomic<bool> has_held_up;
  if (g_str_equal(G_OBJECT_TYPE_NAME(element), "GstRTSPSrc") && !has_held_up.exchange(true))
    g_usleep(300'000);
  return real(element, pad);
}
