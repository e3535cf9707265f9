// Mends a race in rtspsrc. Each stream adds its pad on a thread of its own, and the last to start
// says "no more pads" even if another has not finished. Its picture or sound then seems missing.
#pragma once

#include <gst/gst.h>

namespace gpujpeg::pipelines {

/// Holds that signal back until the pads are there. Call it before others connect to the signal.
void await_all_pads(GstElement* rtspsrc);

}  // namespace gpujpeg::pipelines
