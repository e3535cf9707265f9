// The plugin's elements.
#pragma once

#include <gst/gst.h>

namespace gpujpeg::plugin {

GType encoder_element_type();
GType decoder_element_type();
GType payloader_element_type();
GType depayloader_element_type();
GType picture_sink_element_type();
GType picture_source_element_type();
GType sound_sink_element_type();
GType sound_source_element_type();

}  // namespace gpujpeg::plugin
