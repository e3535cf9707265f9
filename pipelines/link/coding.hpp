// What it takes to turn a source's picture into JPEGs that RTP can carry.
#pragma once

#include <string>

#include "options.hpp"
#include "source.hpp"

namespace gpujpeg::pipelines {

/// Both are pieces of pipeline, and end in " ! " unless they are empty.
struct Coding {
  Coding(const Source& source, const Options& options);

  std::string intake;    ///< Ends in a queue named "frames".
  std::string encoding;  ///< With an element named "encoder".

  /// Whether the source's own JPEGs will do, so that `encoding` can be left out.
  bool passes_through = false;
  GstClockTime frame_period = 0;  ///< 0 if it is not known.
};

}  // namespace gpujpeg::pipelines
