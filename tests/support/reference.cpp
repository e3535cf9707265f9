#include "tests/support/reference.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>

// After <cstdio>, which it needs and does not include.
#include <jpeglib.h>

namespace gpujpeg::test {
namespace {

Bytes rgb_of_cmyk(const Bytes& cmyk) {
  Bytes rgb;
  for (std::size_t at = 0; at < cmyk.size(); ++at) {
    if (at % 4 < 3) rgb.push_back(std::lround(cmyk[at] * cmyk[at | 3] / 255.0));
  }
  return rgb;
}

Bytes with_fourth_channel(const Picture& picture) {
  Bytes pixels;
  for (int at = 0; at < picture.width() * picture.height(); ++at) {
    const int x = at % picture.width();
    const int y = at / picture.width();
    pixels.insert(pixels.end(), {picture.at(0, x, y), picture.at(1, x, y), picture.at(2, x, y),
                                 picture.at(0, picture.width() - 1 - x, y)});
  }
  return pixels;
}

J_COLOR_SPACE stored_space(const ReferenceSettings& settings) {
  if (settings.factors.size() == 1) return JCS_GRAYSCALE;
  if (settings.factors.size() == 4) return settings.as_rgb ? JCS_CMYK : JCS_YCCK;
  return settings.as_rgb ? JCS_RGB : JCS_YCbCr;
}

Bytes decode(std::span<const std::uint8_t> jpeg, J_COLOR_SPACE space, bool interpolate,
             int scale_denominator = 1) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct info{};
  info.err = jpeg_std_error(&errors);
  errors.emit_message = [](j_common_ptr, int) {};
  jpeg_create_decompress(&info);
  jpeg_mem_src(&info, jpeg.data(), jpeg.size());
  jpeg_read_header(&info, TRUE);
  const bool lacks_chroma = space == JCS_YCbCr && info.num_components == 1;
  info.out_color_space = info.num_components == 4 ? JCS_CMYK : lacks_chroma ? JCS_RGB : space;
  info.scale_denom = scale_denominator;
  info.dct_method = JDCT_ISLOW;
  info.do_fancy_upsampling = interpolate ? TRUE : FALSE;
  jpeg_start_decompress(&info);
  const std::size_t row_bytes = std::size_t{info.output_width} * info.output_components;
  Bytes pixels(row_bytes * info.output_height);
  while (info.output_scanline < info.output_height) {
    std::uint8_t* row = &pixels[row_bytes * info.output_scanline];
    jpeg_read_scanlines(&info, &row, 1);
  }
  const bool is_cmyk = info.output_components == 4;
  jpeg_destroy_decompress(&info);
  if (is_cmyk) return rgb_of_cmyk(pixels);
  for (std::size_t at = 0; lacks_chroma && at < pixels.size(); at += 3) {
    pixels[at + 1] = pixels[at + 2] = 128;
  }
  return pixels;
}

struct Levels {
  double black;
  double luma_span;
  double chroma_span;
  double kr;
  double kb;
};

Levels levels_of(const ColorSpace& space) {
  static const std::map<Matrix, std::pair<double, double>> shares{
      {Matrix::bt601, {0.299, 0.114}},
      {Matrix::bt709, {0.2126, 0.0722}},
      {Matrix::bt2020, {0.2627, 0.0593}},
      {Matrix::smpte240m, {0.212, 0.087}},
      {Matrix::fcc, {0.30, 0.11}}};
  const auto [kr, kb] = shares.at(space.matrix);
  return space.range == Range::full ? Levels{0, 255, 255, kr, kb} : Levels{16, 219, 224, kr, kb};
}

}  // namespace

std::vector<Factors> factors_of(Sampling sampling) {
  if (sampling == Sampling::gray) return {{1, 1}};
  if (sampling == Sampling::yuv440) return {{1, 2}, {1, 1}, {1, 1}};
  if (sampling == Sampling::yuv411) return {{4, 1}, {1, 1}, {1, 1}};
  return {
      {sampling == Sampling::yuv444 ? 1 : 2, sampling == Sampling::yuv420 ? 2 : 1}, {1, 1}, {1, 1}};
}

Bytes reference_encode(const Picture& picture, const ReferenceSettings& settings) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct info{};
  info.err = jpeg_std_error(&errors);
  jpeg_create_compress(&info);
  unsigned char* data = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&info, &data, &size);
  info.image_width = picture.width();
  info.image_height = picture.height();
  const bool has_four = settings.factors.size() == 4;
  info.input_components = has_four ? 4 : 3;
  info.in_color_space = has_four ? JCS_CMYK : picture.info().is_rgb ? JCS_RGB : JCS_YCbCr;
  jpeg_set_defaults(&info);
  jpeg_set_colorspace(&info, stored_space(settings));
  jpeg_set_quality(&info, settings.quality, TRUE);
  for (jpeg_component_info* component = info.comp_info; const Factors factors : settings.factors) {
    if (settings.share_huffman_tables) component->dc_tbl_no = component->ac_tbl_no = 0;
    component->h_samp_factor = factors.across;
    component++->v_samp_factor = factors.down;
  }
  info.dct_method = JDCT_ISLOW;
  info.restart_interval = settings.restart_interval;
  info.optimize_coding = settings.optimize_huffman ? TRUE : FALSE;
  info.arith_code = settings.arithmetic ? TRUE : FALSE;
  std::vector<jpeg_scan_info> scans;
  for (int first = 0; const int count : settings.scan_sizes) {
    scans.push_back({count, {first, first + 1, first + 2, first + 3}, 0, 63, 0, 0});
    first += count;
    info.scan_info = scans.data();
    ++info.num_scans;
  }
  if (settings.progressive) jpeg_simple_progression(&info);

  Bytes pixels = has_four ? with_fourth_channel(picture) : picture.interleaved();
  jpeg_start_compress(&info, TRUE);
  while (info.next_scanline < info.image_height) {
    std::uint8_t* row = &pixels[pixels.size() / info.image_height * info.next_scanline];
    jpeg_write_scanlines(&info, &row, 1);
  }
  jpeg_finish_compress(&info);
  Bytes jpeg(data, data + size);
  jpeg_destroy_compress(&info);
  std::free(data);
  return jpeg;
}

Bytes reference_rgb(std::span<const std::uint8_t> jpeg, int scale_denominator) {
  return decode(jpeg, JCS_RGB, true, scale_denominator);
}

Bytes reference_yuv(std::span<const std::uint8_t> jpeg) { return decode(jpeg, JCS_YCbCr, true); }

Bytes reference_yuv_repeated(std::span<const std::uint8_t> jpeg) {
  return decode(jpeg, JCS_YCbCr, false);
}

std::array<double, 3> reference_color(const std::array<double, 3>& pixel, const Meaning& from,
                                      const Meaning& to) {
  const Levels in = levels_of(from.space);
  double r = (pixel[0] - in.black) / in.luma_span;
  double g = (pixel[1] - in.black) / in.luma_span;
  double b = (pixel[2] - in.black) / in.luma_span;
  if (!from.is_rgb) {
    const double y = r;
    r = y + 2 * (1 - in.kr) * (pixel[2] - 128) / in.chroma_span;
    b = y + 2 * (1 - in.kb) * (pixel[1] - 128) / in.chroma_span;
    g = (y - in.kr * r - in.kb * b) / (1 - in.kr - in.kb);
  }
  const Levels out = levels_of(to.space);
  const auto level = [&](double value) { return out.black + out.luma_span * value; };
  std::array result{level(r), level(g), level(b)};
  if (!to.is_rgb) {
    const double y = out.kr * r + (1 - out.kr - out.kb) * g + out.kb * b;
    result = {level(y), 128 + out.chroma_span * (b - y) / (2 * (1 - out.kb)),
              128 + out.chroma_span * (r - y) / (2 * (1 - out.kr))};
  }
  for (double& value : result) value = std::clamp(value, 0.0, 255.0);
  return result;
}

}  // namespace gpujpeg::test
