// The figures behind the `stats` property.
#pragma once

#include <gst/gst.h>

#include <chrono>
#include <cstddef>

#include "handles.hpp"

namespace gpujpeg::plugin {

struct Stats {
  using Clock = std::chrono::steady_clock;

  const char* backend = "none";
  guint64 frames = 0;
  guint64 jpeg_bytes = 0;
  std::chrono::nanoseconds busy{};

  void count_frame(std::size_t bytes, Clock::duration time) {
    ++frames;
    jpeg_bytes += bytes;
    busy += time;
  }

  Owned<GstStructure> to_structure() const {
    const guint64 time_per_frame = frames ? busy.count() / frames : 0;
    return Owned<GstStructure>(gst_structure_new("application/x-gpujpeg-stats",       //
                                                 "backend", G_TYPE_STRING, backend,   //
                                                 "frames", G_TYPE_UINT64, frames,     //
                                                 "bytes", G_TYPE_UINT64, jpeg_bytes,  //
                                                 "time-per-frame", G_TYPE_UINT64, time_per_frame,
                                                 nullptr));
  }
};

}  // namespace gpujpeg::plugin
