#include "tools/console/layout.hpp"

#include <algorithm>
#include <array>

#include "tools/console/words.hpp"

namespace gpujpeg::console {
namespace {

struct PackingInfo {
  std::string_view name;
  int channels;
  PixelFormat shape;  ///< A format of the codec's with planes of the same sizes.
};

constexpr std::array<PackingInfo, 9> packings{{
    {"u8", 1, PixelFormat::gray8},
    {"444-u8-p012", 3, PixelFormat::rgb},
    {"444-u8-p0p1p2", 3, PixelFormat::y444},
    {"422-u8-p1020", 3, PixelFormat::uyvy},
    {"422-u8-p0p1p2", 3, PixelFormat::y42b},
    {"420-u8-p0p1p2", 3, PixelFormat::i420},
    {"4444-u8-p0123", 4, PixelFormat::rgba},
    {"44-u8-p01", 2, PixelFormat::gray8},
    {"411-u8-p0p1p2", 3, PixelFormat::y41b},
}};
constexpr std::array<std::string_view, 4> color_names{"rgb", "ycbcr-jpeg", "ycbcr-bt601",
                                                      "ycbcr-bt709"};

const PackingInfo& info_of(Packing packing) { return packings[static_cast<int>(packing)]; }

ColorSpace space_of(Colors colors) {
  return {colors == Colors::bt709 ? Matrix::bt709 : Matrix::bt601,
          colors == Colors::bt709 || colors == Colors::bt601 ? Range::limited : Range::full};
}

// The codec takes alpha only beside RGB.
void convert_to_rgb(ColorSpace space, std::span<std::uint8_t> pixels) {
  const float red_share = space.matrix == Matrix::bt709 ? 0.2126F : 0.299F;
  const float blue_share = space.matrix == Matrix::bt709 ? 0.0722F : 0.114F;
  const bool is_limited = space.range == Range::limited;
  const float chroma_gain = is_limited ? 2 * 255.0F / 224 : 2;
  for (std::size_t at = 0; at < pixels.size(); at += 4) {
    std::uint8_t* const pixel = &pixels[at];
    const float luma = is_limited ? (pixel[0] - 16) * (255.0F / 219) : pixel[0];
    const float blue = luma + (pixel[1] - 128) * chroma_gain * (1 - blue_share);
    const float red = luma + (pixel[2] - 128) * chroma_gain * (1 - red_share);
    const float green = (luma - red_share * red - blue_share * blue) / (1 - red_share - blue_share);
    for (int index = 0; const float value : {red, green, blue})
      pixel[index++] = static_cast<std::uint8_t>(std::clamp(value + 0.5F, 0.0F, 255.0F));
  }
}

}  // namespace

int channel_count(Packing packing) { return info_of(packing).channels; }
bool is_planar(Packing packing) { return format_info(info_of(packing).shape).plane_count > 1; }
bool has_alpha(Packing packing) { return channel_count(packing) % 2 == 0; }
Sampling sampling_of(Packing packing) { return format_info(info_of(packing).shape).sampling; }

bool is_subsampled(Packing packing) {
  return sampling_of(packing) != Sampling::yuv444 && sampling_of(packing) != Sampling::gray;
}

std::size_t Layout::bytes() const {
  if (packing == Packing::gray_alpha) return 2 * size.area();
  return packed_size(info_of(packing).shape, size.width, size.height);
}

Channel Layout::channel(int index) const {
  const auto nth = static_cast<std::size_t>(index);
  if (packing == Packing::uyvy) {
    const int pairs = (size.width + 1) / 2;
    const std::size_t stride = std::size_t{4} * pairs;
    if (index == 0) return {size, 1, 2, stride};
    return {{pairs, size.height}, 2 * (nth - 1), 4, stride};
  }
  if (!is_planar(packing)) {
    const std::size_t step = channel_count(packing);
    return {size, nth, step, step * size.width};
  }
  const PlaneSize plane = plane_size(info_of(packing).shape, size.width, size.height, index);
  return {{static_cast<int>(plane.row_bytes), static_cast<int>(plane.rows)},
          index == 0 ? 0 : size.area() + (nth - 1) * plane.row_bytes * plane.rows,
          1,
          plane.row_bytes};
}

Layout packed_layout(Size size, int channels) {
  constexpr std::array by_count{Packing::gray, Packing::gray_alpha, Packing::packed444,
                                Packing::packed4444};
  return {size, by_count.at(channels - 1), channels < 3 ? Colors::jpeg : Colors::rgb};
}

Layout layout_of(const JpegInfo& info) {
  const auto* const nearest = std::ranges::find(packings, info.format, &PackingInfo::shape);
  const Colors ycbcr = info.color.range == Range::full      ? Colors::jpeg
                       : info.color.matrix == Matrix::bt709 ? Colors::bt709
                                                            : Colors::bt601;
  return {{info.width, info.height},
          static_cast<Packing>(nearest - packings.begin()),
          format_info(info.format).is_rgb ? Colors::rgb : ycbcr};
}

Size parse_size(std::string_view word) {
  if (word.find('x') == std::string_view::npos) fail("the size is '", word, "', not WIDTHxHEIGHT");
  const int width = parse_number(take_until(word, 'x'), "the width", 1, max_dimension);
  return {width, parse_number(word, "the height", 1, max_dimension)};
}

Packing parse_packing(std::string_view name) {
  std::string known;
  for (int index = 0; index <= static_cast<int>(Packing::packed4444); ++index) {
    if (packings[index].name == name) return static_cast<Packing>(index);
    known += text(" ", packings[index].name);
  }
  fail("the pixel format '", name, "' is not one of", known);
}

Colors parse_colors(std::string_view name) {
  if (name == "ycbcr") return Colors::bt709;
  const auto* const found = std::ranges::find(color_names, name);
  if (found == color_names.end())
    fail("the colour space '", name, "' is not one of rgb ycbcr-jpeg ycbcr-bt601 ycbcr-bt709");
  return static_cast<Colors>(found - color_names.begin());
}

std::string_view name_of(Packing packing) { return info_of(packing).name; }
std::string_view name_of(Colors colors) { return color_names[static_cast<int>(colors)]; }
std::string name_of(Size size) { return text(size.width, "x", size.height); }

std::string name_of(const Layout& layout) {
  return text(name_of(layout.size), " ", name_of(layout.packing), " ", name_of(layout.colors));
}

Layout codec_layout(const Layout& layout, bool with_alpha) {
  const bool is_rgb = layout.colors == Colors::rgb;
  if (is_rgb && is_subsampled(layout.packing))
    fail("the pixel format ", name_of(layout.packing), " cannot hold RGB");
  if (with_alpha && has_alpha(layout.packing)) return packed_layout(layout.size, 4);

  Layout nearest = layout;
  if (layout.packing == Packing::gray_alpha) {
    nearest.packing = Packing::gray;
  } else if (sampling_of(layout.packing) == Sampling::yuv444 &&
             is_planar(layout.packing) == is_rgb) {
    nearest.packing = is_rgb ? Packing::packed444 : Packing::planar444;
  }
  return nearest;
}

Image image_of(const Layout& layout, std::uint8_t* samples) {
  Image image =
      packed_image(info_of(layout.packing).shape, layout.size.width, layout.size.height, samples);
  image.color = space_of(layout.colors);
  return image;
}

void copy_channel(const Channel& from, const std::uint8_t* source, const Channel& to,
                  std::uint8_t* destination) {
  const std::size_t in_step = from.step;
  const std::size_t out_step = to.step;
  const std::size_t width = to.size.width;
  for (int y = 0; y < to.size.height; ++y) {
    const std::uint8_t* const in = source + from.offset + y * from.stride;
    std::uint8_t* const out = destination + to.offset + y * to.stride;
    for (std::size_t x = 0; x < width; ++x) out[x * out_step] = in[x * in_step];
  }
}

void repack(const Layout& from, const std::uint8_t* source, const Layout& to,
            std::uint8_t* destination) {
  const int have = channel_count(from.packing);
  for (int index = 0; index < channel_count(to.packing); ++index) {
    if (index == 3 && !has_alpha(from.packing)) {
      constexpr std::uint8_t opaque = 255;
      copy_channel({to.size, 0, 0, 0}, &opaque, to.channel(index), destination);
    } else {
      const int origin = index == 3 ? have - 1 : have < 3 ? 0 : index;
      copy_channel(from.channel(origin), source, to.channel(index), destination);
    }
  }
  if (have == 4 && from.colors != to.colors)
    convert_to_rgb(space_of(from.colors), {destination, to.bytes()});
}

void flip(const Layout& layout, std::uint8_t* samples) {
  const int planes = is_planar(layout.packing) ? 3 : 1;
  for (int index = 0; index < planes; ++index) {
    const Channel plane = layout.channel(index);
    std::uint8_t* top = samples + (index == 0 ? 0 : plane.offset);
    std::uint8_t* bottom = top + (plane.size.height - 1) * plane.stride;
    for (; top < bottom; top += plane.stride, bottom -= plane.stride)
      std::swap_ranges(top, top + plane.stride, bottom);
  }
}

}  // namespace gpujpeg::console
