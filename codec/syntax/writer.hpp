// Writes the headers of a baseline JFIF file, the same bytes as libjpeg's.
#pragma once

#include <cstdint>
#include <vector>

#include "codec/syntax/frame.hpp"

namespace gpujpeg::syntax {

/// Replaces `out` with everything from SOI to the scan's first byte.
/// The chroma components must share their tables.
void write_headers(const Frame& frame, std::vector<std::uint8_t>& out);

}  // namespace gpujpeg::syntax
