// The kinds of file, told by name or by content.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "tools/console/layout.hpp"

namespace gpujpeg::console {

enum class Container { jpeg, mjpeg, pbm, pnm, pam, y4m, png, bmp, tga, gif, raw, pattern };

struct FileType {
  std::string_view extension;
  Container container;
  // What the extension says of the samples, if anything.
  std::optional<Packing> packing{};
  std::optional<Colors> colors{};

  bool is_jpeg() const { return container == Container::jpeg || container == Container::mjpeg; }
  bool is_writable() const {
    return container != Container::pbm && container != Container::gif &&
           container != Container::pattern;
  }
  /// Whether one file can go by both extensions, as with .jpg and .jpeg, or .pnm and .ppm.
  bool agrees_with(const FileType& other) const {
    return container == other.container &&
           (!packing || !other.packing || (packing == other.packing && colors == other.colors));
  }
};

std::span<const FileType> file_types();

/// In either case. Null for one that is not known.
const FileType* type_named(std::string_view extension);
const FileType* type_of_path(std::string_view path);

/// How many of a file's first bytes type_of_content() wants.
inline constexpr std::size_t signature_bytes = 6;

/// Null for a file with no signature, which TGA and raw files are.
const FileType* type_of_content(std::string_view start);

/// What the user asked for with -s, -f and -c.
struct Hints {
  std::optional<Size> size;
  std::optional<Packing> packing;
  std::optional<Colors> colors;
};

/// The hints come first, then the extension, then RGB.
Layout raw_layout(Size size, const FileType& type, const Hints& hints);

}  // namespace gpujpeg::console
