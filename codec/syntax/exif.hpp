// Finds the orientation in an Exif segment. Nothing else of Exif is read.
#pragma once

#include "codec/syntax/segments.hpp"

namespace gpujpeg::syntax {

bool is_exif(const Segment& segment);

/// Which of such a segment's bytes holds the orientation. None if it is missing or senseless.
std::optional<std::size_t> find_orientation(const Segment& exif);

}  // namespace gpujpeg::syntax
