#include "tools/console/file_type.hpp"

#include <algorithm>
#include <array>

#include "tools/console/words.hpp"

namespace gpujpeg::console {
namespace {

constexpr auto types = std::to_array<FileType>({
    {"jpg", Container::jpeg},
    {"jpeg", Container::jpeg},
    {"jfif", Container::jpeg},
    {"mjpeg", Container::mjpeg},
    {"mjpg", Container::mjpeg},
    {"pnm", Container::pnm},
    {"pbm", Container::pbm},
    {"pgm", Container::pnm, Packing::gray},
    {"ppm", Container::pnm, Packing::packed444},
    {"pam", Container::pam},
    {"y4m", Container::y4m, {}, Colors::jpeg},
    {"png", Container::png},
    {"bmp", Container::bmp},
    {"tga", Container::tga},
    {"gif", Container::gif},
    {"raw", Container::raw},
    {"rgb", Container::raw, Packing::packed444, Colors::rgb},
    {"rgba", Container::raw, Packing::packed4444, Colors::rgb},
    {"yuv", Container::raw, Packing::packed444, Colors::jpeg},
    {"yuva", Container::raw, Packing::packed4444, Colors::jpeg},
    {"uyvy", Container::raw, Packing::uyvy, Colors::jpeg},
    {"i420", Container::raw, Packing::planar420, Colors::jpeg},
    {"r", Container::raw, Packing::gray, Colors::jpeg},
    {"tst", Container::pattern},
});

}  // namespace

std::span<const FileType> file_types() { return types; }

const FileType* type_named(std::string_view extension) {
  const std::string lower = lower_case(extension);
  const auto* const found = std::ranges::find(types, lower, &FileType::extension);
  return found == types.end() ? nullptr : found;
}

const FileType* type_of_path(std::string_view path) {
  const std::size_t dot = path.rfind('.');
  return dot == std::string_view::npos ? nullptr : type_named(path.substr(dot + 1));
}

const FileType* type_of_content(std::string_view start) {
  constexpr auto signatures = std::to_array<std::array<std::string_view, 2>>({
      {"\xFF\xD8\xFF", "jpg"},
      {"\x89PNG", "png"},
      {"YUV4MP", "y4m"},
      {"GIF8", "gif"},
      {"BM", "bmp"},
      {"P7", "pam"},
  });
  for (const auto& [signature, extension] : signatures) {
    if (start.starts_with(signature)) return type_named(extension);
  }
  const bool is_pnm = start.size() > 1 && start[0] == 'P' && start[1] >= '1' && start[1] <= '6';
  return is_pnm ? type_named("pnm") : nullptr;
}

Layout raw_layout(Size size, const FileType& type, const Hints& hints) {
  const Packing packing = hints.packing.value_or(type.packing.value_or(Packing::packed444));
  const bool may_be_rgb = sampling_of(packing) == Sampling::yuv444;
  return {size, packing,
          hints.colors.value_or(may_be_rgb ? type.colors.value_or(Colors::rgb) : Colors::jpeg)};
}

}  // namespace gpujpeg::console
