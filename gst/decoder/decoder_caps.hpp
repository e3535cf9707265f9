// Which raw video the decoder gives: memory, format and colours.
#pragma once

#include <gst/video/video.h>

#include "gst/common/handles.hpp"
#include "gst/decoder/coded_picture.hpp"

namespace gpujpeg::plugin {

/// Its values are the denominators.
GType scale_type();

Owned<GstCaps> without_sizes(Owned<GstCaps> caps);

/// `raw` held to what downstream cannot choose about `stream`: size, rate and aspect.
Owned<GstCaps> decodable_caps(GstCaps* raw, const GstVideoInfo& stream);

/// Fixed caps out of `decodable` that `downstream` accepts, or null if there are none.
///
/// CUDA memory is taken if downstream names it. Then downstream's first alternative counts, and
/// within that, whatever changes the JPEG's samples least. The caps always state their colours,
/// since YUV without a label is taken for limited range.
Owned<GstCaps> choose_output_caps(const PictureShape& jpeg, const GstVideoInfo& stream,
                                  GstCaps* decodable, GstCaps* downstream);

}  // namespace gpujpeg::plugin
