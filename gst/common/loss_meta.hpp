// Marks the restart intervals of a JPEG that are only filler for ones lost on the way.
#pragma once

#include <gst/gst.h>

#include <array>
#include <vector>

namespace gpujpeg::plugin {

/// Those of a buffer's first JPEG, and of its second field.
using LostIntervals = std::array<std::vector<int>, 2>;

/// Once, before the others. It is a GstCustomMeta, so applications need no header for it.
void register_loss_meta();

void add_loss_meta(GstBuffer* jpeg, const LostIntervals& lost);

bool has_loss_meta(GstBuffer* jpeg);

/// Empty if the buffer has no such meta.
LostIntervals lost_intervals_of(GstBuffer* jpeg);

}  // namespace gpujpeg::plugin
