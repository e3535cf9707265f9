#include "codec/plan/formats.hpp"

#include <algorithm>
#include <array>

#include "codec/failure.hpp"
#include "cuda/portable/v210.hpp"

namespace gpujpeg {
namespace {

using cuda::Layout;

constexpr std::size_t address_space_bytes = std::size_t{1} << 47;

struct Place {
  int plane;
  int offset_bytes;
};

enum Channels { yuv, yuva, rgb, rgba };

struct Format {
  PixelFormat format;
  std::string_view name;
  Layout layout;
  Channels meaning;
  std::array<Place, 3> channels;  // Y, Cb, Cr or R, G, B.
};

// clang-format off
constexpr std::array formats{
    Format{PixelFormat::i420,  "I420",  Layout::planar_420,     yuv,  {{{0, 0}, {1, 0}, {2, 0}}}},
    Format{PixelFormat::yv12,  "YV12",  Layout::planar_420,     yuv,  {{{0, 0}, {2, 0}, {1, 0}}}},
    Format{PixelFormat::nv12,  "NV12",  Layout::semiplanar_420, yuv,  {{{0, 0}, {1, 0}, {1, 1}}}},
    Format{PixelFormat::nv21,  "NV21",  Layout::semiplanar_420, yuv,  {{{0, 0}, {1, 1}, {1, 0}}}},
    Format{PixelFormat::y42b,  "Y42B",  Layout::planar_422,     yuv,  {{{0, 0}, {1, 0}, {2, 0}}}},
    Format{PixelFormat::yuy2,  "YUY2",  Layout::packed_422,     yuv,  {{{0, 0}, {0, 1}, {0, 3}}}},
    Format{PixelFormat::uyvy,  "UYVY",  Layout::packed_422,     yuv,  {{{0, 1}, {0, 0}, {0, 2}}}},
    Format{PixelFormat::yvyu,  "YVYU",  Layout::packed_422,     yuv,  {{{0, 0}, {0, 3}, {0, 1}}}},
    Format{PixelFormat::y444,  "Y444",  Layout::planar_444,     yuv,  {{{0, 0}, {1, 0}, {2, 0}}}},
    Format{PixelFormat::rgb,   "RGB",   Layout::packed_24,      rgb,  {{{0, 0}, {0, 1}, {0, 2}}}},
    Format{PixelFormat::bgr,   "BGR",   Layout::packed_24,      rgb,  {{{0, 2}, {0, 1}, {0, 0}}}},
    Format{PixelFormat::rgbx,  "RGBx",  Layout::packed_32,      rgb,  {{{0, 0}, {0, 1}, {0, 2}}}},
    Format{PixelFormat::bgrx,  "BGRx",  Layout::packed_32,      rgb,  {{{0, 2}, {0, 1}, {0, 0}}}},
    Format{PixelFormat::xrgb,  "xRGB",  Layout::packed_32,      rgb,  {{{0, 1}, {0, 2}, {0, 3}}}},
    Format{PixelFormat::xbgr,  "xBGR",  Layout::packed_32,      rgb,  {{{0, 3}, {0, 2}, {0, 1}}}},
    Format{PixelFormat::rgba,  "RGBA",  Layout::packed_32,      rgba, {{{0, 0}, {0, 1}, {0, 2}}}},
    Format{PixelFormat::bgra,  "BGRA",  Layout::packed_32,      rgba, {{{0, 2}, {0, 1}, {0, 0}}}},
    Format{PixelFormat::argb,  "ARGB",  Layout::packed_32,      rgba, {{{0, 1}, {0, 2}, {0, 3}}}},
    Format{PixelFormat::abgr,  "ABGR",  Layout::packed_32,      rgba, {{{0, 3}, {0, 2}, {0, 1}}}},
    Format{PixelFormat::gray8, "GRAY8", Layout::gray,           yuv,  {}},
    Format{PixelFormat::y41b,  "Y41B",  Layout::planar_411,     yuv,  {{{0, 0}, {1, 0}, {2, 0}}}},
    Format{PixelFormat::p010,  "P010_10LE", Layout::semiplanar_420_deep, yuv,  {{{0, 0}, {1, 0}, {1, 2}}}},
    Format{PixelFormat::v210,  "v210",  Layout::v210,           yuv,  {}},
    Format{PixelFormat::rgbp,  "RGBP",  Layout::planar_444,     rgb,  {{{0, 0}, {1, 0}, {2, 0}}}},
    Format{PixelFormat::v308,  "v308",  Layout::packed_24,      yuv,  {{{0, 0}, {0, 1}, {0, 2}}}},
    Format{PixelFormat::ayuv,  "AYUV",  Layout::packed_32,      yuva, {{{0, 1}, {0, 2}, {0, 3}}}},
};
// clang-format on

constexpr std::size_t index_of(PixelFormat format) { return static_cast<std::size_t>(format); }

constexpr bool exists(PixelFormat format) { return index_of(format) < formats.size(); }

static_assert(std::ranges::all_of(formats, [](const Format& entry) {
  return &entry == &formats[index_of(entry.format)];
}));

constexpr Sampling sampling_of(const cuda::LayoutTraits& traits) {
  if (traits.channels == 1) return Sampling::gray;
  if (traits.chroma.x == 1) return Sampling::yuv444;
  if (traits.chroma.x == 4) return Sampling::yuv411;
  return traits.chroma.y == 1 ? Sampling::yuv422 : Sampling::yuv420;
}

constexpr auto format_infos = [] {
  std::array<FormatInfo, formats.size()> infos{};
  std::ranges::transform(formats, infos.begin(), [](const Format& entry) {
    const int last_plane = std::ranges::max(entry.channels, {}, &Place::plane).plane;
    return FormatInfo{.format = entry.format,
                      .name = entry.name,
                      .sampling = sampling_of(cuda::traits_of(entry.layout)),
                      .is_rgb = entry.meaning == rgb || entry.meaning == rgba,
                      .plane_count = last_plane + 1,
                      .has_alpha = entry.meaning == yuva || entry.meaning == rgba,
                      .decodable = cuda::traits_of(entry.layout).is_writable};
  });
  return infos;
}();

constexpr std::pair<Sampling, cuda::Subsampling> samplings[] = {
    {Sampling::yuv420, {2, 2}}, {Sampling::yuv422, {2, 1}}, {Sampling::yuv444, {1, 1}},
    {Sampling::yuv440, {1, 2}}, {Sampling::yuv411, {4, 1}}, {Sampling::gray, {1, 1}}};

// A plane is a grid of cells, each of which holds whole samples for a few pixels.
struct Cell {
  std::uint32_t bytes = 0;
  cuda::Subsampling pixels;

  constexpr PlaneSize size_for(std::uint32_t width, std::uint32_t height) const {
    return {std::size_t{bytes} * cuda::divide_rounding_up<std::uint32_t>(width, pixels.x),
            cuda::divide_rounding_up<std::uint32_t>(height, pixels.y)};
  }
};

// Worked out beforehand, since every frame needs it and a CPU that has just woken is slow.
struct Geometry {
  int channels;
  std::array<Cell, max_planes> cells{};
  std::array<int, max_planes> alignments{};  // What wide loads and stores need.
};

constexpr Geometry geometry_of(const Format& entry) {
  const cuda::LayoutTraits traits = cuda::traits_of(entry.layout);
  Geometry geometry{traits.channels};
  for (int channel = 0; channel < traits.channels; ++channel) {
    const int plane = entry.channels[channel].plane;
    // Where channels share a plane, the last has the largest cell.
    Cell& cell = geometry.cells[plane];
    cell =
        entry.layout == Layout::v210
            ? Cell{cuda::v210::group_bytes, {cuda::v210::group_pixels, 1}}
            : Cell{static_cast<std::uint32_t>(traits.step(channel)), traits.subsampling(channel)};
    geometry.alignments[plane] =
        cuda::access_alignment(static_cast<int>(cell.size_for(8, 1).row_bytes));
  }
  return geometry;
}

constexpr auto geometries = [] {
  std::array<Geometry, formats.size()> all{};
  std::ranges::transform(formats, all.begin(), geometry_of);
  return all;
}();

}  // namespace

int sample_bits(PixelFormat format) {
  return cuda::traits_of(formats[index_of(format)].layout).sample_bits;
}

[[gnu::hot]] std::optional<cuda::Subsampling> chroma_of(Sampling sampling) {
  for (const auto& [named, chroma] : samplings) {
    if (named == sampling) return chroma;
  }
  return std::nullopt;
}

std::optional<Sampling> sampling_with(cuda::Subsampling chroma) {
  for (const auto& [named, its_chroma] : samplings) {
    if (its_chroma == chroma) return named;
  }
  return std::nullopt;
}

std::span<const FormatInfo> pixel_formats() { return format_infos; }

const FormatInfo& format_info(PixelFormat format) {
  static constexpr FormatInfo none{PixelFormat{-1}, "", Sampling::gray, false, 0, false, false};
  return exists(format) ? format_infos[index_of(format)] : none;
}

PlaneSize plane_size(PixelFormat format, int width, int height, int plane) {
  if (std::min({width, height, plane}) < 0 || plane >= format_info(format).plane_count)
    return {0, 0};
  return geometries[index_of(format)].cells[plane].size_for(width, height);
}

std::size_t packed_size(PixelFormat format, int width, int height) {
  std::size_t bytes = 0;
  for (int plane = 0; plane < format_info(format).plane_count; ++plane) {
    const PlaneSize size = plane_size(format, width, height, plane);
    bytes += size.row_bytes * size.rows;
  }
  return bytes;
}

Image packed_image(PixelFormat format, int width, int height, std::uint8_t* data, Memory memory) {
  Image image{.format = format, .width = width, .height = height, .memory = memory};
  for (int plane = 0; plane < format_info(format).plane_count; ++plane) {
    const PlaneSize size = plane_size(format, width, height, plane);
    image.planes[plane] = {data, size.row_bytes};
    if (data != nullptr) data += size.row_bytes * size.rows;
  }
  return image;
}

Status check_memory(Memory memory) {
  if (memory < Memory::host || memory > Memory::foreign_device)
    return misuse("there is no kind of memory ", static_cast<int>(memory));
  return success;
}

[[gnu::hot]] Status check_description(const Image& image) {
  if (!exists(image.format)) {
    return misuse("there is no pixel format ", static_cast<int>(image.format));
  }
  if (std::min(image.width, image.height) < 1 ||
      std::max(image.width, image.height) > max_dimension) {
    return misuse("the picture is ", image.width, "x", image.height,
                  ", but each side must be from 1 to ", max_dimension);
  }
  if (image.color.matrix < Matrix::bt601 || image.color.matrix > Matrix::fcc)
    return misuse("there is no colour matrix ", static_cast<int>(image.color.matrix));
  if (image.color.range != Range::full && image.color.range != Range::limited)
    return misuse("there is no range ", static_cast<int>(image.color.range));
  return check_memory(image.memory);
}

[[gnu::hot]] Status check_image(const Image& image) {
  GPUJPEG_TRY(check_description(image));
  const FormatInfo& info = format_info(image.format);
  for (int index = 0; index < info.plane_count; ++index) {
    const Plane& plane = image.planes[index];
    const auto [row_bytes, rows] = plane_size(image.format, image.width, image.height, index);
    if (plane.data == nullptr) {
      return misuse("plane ", index, " of the ", info.name, " picture is null");
    }
    if (plane.stride_bytes < row_bytes) {
      return misuse("plane ", index, " has a stride of ", plane.stride_bytes,
                    " bytes, but its rows take ", row_bytes);
    }
    if (rows > 1 && plane.stride_bytes > address_space_bytes / rows) {
      return misuse("plane ", index, " has a stride of ", plane.stride_bytes,
                    " bytes, which is more than any memory holds");
    }
  }
  return success;
}

[[gnu::hot]] cuda::Surface surface_of(const Image& image) {
  const Format& entry = formats[index_of(image.format)];
  const Geometry& geometry = geometries[index_of(image.format)];
  cuda::Surface surface{entry.layout, image.width, image.height, {}, true};
  for (int channel = 0; channel < geometry.channels; ++channel) {
    const Place place = entry.channels[channel];
    const Plane& plane = image.planes[place.plane];
    surface.channels[channel] = {plane.data, plane.stride_bytes, place.offset_bytes};

    const auto address_bits = reinterpret_cast<std::uintptr_t>(plane.data) | plane.stride_bytes;
    surface.aligned &= (address_bits & (geometry.alignments[place.plane] - 1)) == 0;
  }
  return surface;
}

}  // namespace gpujpeg
