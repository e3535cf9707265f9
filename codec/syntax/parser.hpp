// Reads a JPEG's headers. It never looks at entropy-coded data.
#pragma once

#include "codec/syntax/frame.hpp"
#include "codec/syntax/segments.hpp"

namespace gpujpeg::syntax {

struct ParsedJpeg {
  Frame frame;
  Bytes scan;  ///< From the first entropy-coded byte to the end of the data.
};

/// Fails with ErrorKind::corrupt, truncated or unsupported.
ParsedJpeg parse(Bytes jpeg);

}  // namespace gpujpeg::syntax
