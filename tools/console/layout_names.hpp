// gpujpegtool's words for sizes, pixel formats and colour spaces.
#pragma once

#include <string>
#include <string_view>

#include "tools/console/layout.hpp"

namespace gpujpeg::console {

Size parse_size(std::string_view word);
Packing parse_packing(std::string_view name);
Colors parse_colors(std::string_view name);
std::string_view name_of(Packing packing);
std::string_view name_of(Colors colors);
std::string name_of(Size size);
std::string name_of(const Layout& layout);

}  // namespace gpujpeg::console
