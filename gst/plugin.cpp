// The plugin's entry point.
#include <gst/gst.h>

#include "gst/common/elements.hpp"
#include "gst/common/loss_meta.hpp"
#include "gst/common/messages.hpp"

namespace {

// No GPU is looked for here. The registry would remember its absence after one had appeared.
gboolean register_elements(GstPlugin* plugin) {
  using namespace gpujpeg::plugin;
  GST_DEBUG_CATEGORY_INIT(gpujpeg_debug, "gpujpeg", 0, "JPEG encoder and decoder on CUDA");
  register_loss_meta();
  const auto add = [&](const char* name, GType type) {
    return gst_element_register(plugin, name, GST_RANK_NONE, type);
  };
  return add("gpujpegenc", encoder_element_type()) && add("gpujpegdec", decoder_element_type()) &&
         add("rtpgpujpegpay", payloader_element_type()) &&
         add("rtpgpujpegdepay", depayloader_element_type()) &&
         add("rtpgpujpegsink", picture_sink_element_type()) &&
         add("rtpgpujpegsrc", picture_source_element_type()) &&
         add("rtpgpujpegaudiosink", sound_sink_element_type()) &&
         add("rtpgpujpegaudiosrc", sound_source_element_type());
}

}  // namespace

#define PACKAGE "gst-gpujpeg"
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, gpujpeg, "JPEG encoder and decoder on CUDA",
                  register_elements, GPUJPEG_VERSION, "BSD", PACKAGE, PACKAGE)
