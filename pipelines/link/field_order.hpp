// Puts the order of the fields into a Matroska file's headers.
#pragma once

#include <gst/gst.h>

namespace gpujpeg::pipelines {

/// matroskamux leaves it out, and FFmpeg then takes Motion-JPEG's first field for the bottom one,
/// which swaps each pair of lines. It does nothing for caps without a `field-order`.
void write_field_order(GstElement* matroskamux, const GstCaps* picture);

}  // namespace gpujpeg::pipelines
