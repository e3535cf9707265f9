// A JPEG's Exif data and colour profile, for the project's own C++ programs.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gpujpeg/metadata.hpp"

namespace gpujpeg {

/// Without an Exif segment that makes sense, it is upright.
Orientation orientation_of(std::span<const std::uint8_t> jpeg);

/// Whole segments, with their markers, to be put into another JPEG. Either may be empty.
struct CarriedSegments {
  std::vector<std::uint8_t> exif;
  std::vector<std::uint8_t> profile;
};

/// If the picture is being turned upright, the copy of the Exif data says so.
CarriedSegments carried_segments(std::span<const std::uint8_t> jpeg, bool is_turned_upright);

}  // namespace gpujpeg
