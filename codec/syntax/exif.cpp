#include "codec/syntax/exif.hpp"

#include "codec/syntax/markers.hpp"

namespace gpujpeg::syntax {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view exif_name = "Exif\0\0"sv;

// The TIFF file within the segment. Past its end, numbers are 0.
struct Tiff {
  Bytes bytes;

  bool is_little_endian() const { return bytes[0] == 'I'; }

  std::size_t number(std::size_t offset, std::size_t size) const {
    if (offset + size > bytes.size()) return 0;
    std::size_t value = 0;
    for (std::size_t at = 0; at < size; ++at)
      value = value << 8 | bytes[offset + (is_little_endian() ? size - 1 - at : at)];
    return value;
  }
};

}  // namespace

bool is_exif(const Segment& segment) {
  return segment.marker() == marker::app1 && segment.starts_with(exif_name);
}

std::optional<std::size_t> find_orientation(const Segment& exif) {
  constexpr std::size_t entry_bytes = 12, orientation_tag = 0x0112, long_type = 4;
  const Tiff tiff{exif.rest().subspan(exif_name.size())};
  const std::size_t directory = tiff.number(4, 4);
  for (std::size_t index = 0; index < tiff.number(directory, 2); ++index) {
    const std::size_t entry = directory + 2 + index * entry_bytes;
    if (entry >= tiff.bytes.size()) break;
    const std::size_t size = tiff.number(entry + 2, 2) == long_type ? 4 : 2;
    const std::size_t value = tiff.number(entry + 8, size);
    if (tiff.number(entry, 2) == orientation_tag && value >= 1 && value <= 8)
      return exif_name.size() + entry + 8 + (tiff.is_little_endian() ? 0 : size - 1);
  }
  return std::nullopt;
}

}  // namespace gpujpeg::syntax
