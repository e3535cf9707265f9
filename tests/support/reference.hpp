// libjpeg-turbo through its ordinary interface: the results that the codec must equal.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "tests/support/picture.hpp"

namespace gpujpeg::test {

struct Factors {
  int across;
  int down;
};

std::vector<Factors> factors_of(Sampling sampling);

struct ReferenceSettings {
  int quality = 85;
  std::vector<Factors> factors = factors_of(Sampling::yuv420);  ///< One for each component.
  int restart_interval = 0;
  bool optimize_huffman = false;
  bool share_huffman_tables = false;  ///< Chroma uses luma's, so blocks look all alike.
  bool progressive = false;
  bool arithmetic = false;
  std::vector<int> scan_sizes{};  ///< How many components each scan has, if there are several.
  bool as_rgb = false;            ///< RGB or, with four components, CMYK; not YCbCr or YCCK.
};

/// YUV samples are taken as JFIF's, with chroma repeated to full resolution.
/// A fourth component is made from the first, mirrored.
Bytes reference_encode(const Picture& picture, const ReferenceSettings& settings);

/// Samples side by side, at full resolution. CMYK becomes RGB as in djpeg.
Bytes reference_rgb(std::span<const std::uint8_t> jpeg, int scale_denominator = 1);
Bytes reference_yuv(std::span<const std::uint8_t> jpeg);

/// The same, but with each chroma sample repeated instead of interpolated.
Bytes reference_yuv_repeated(std::span<const std::uint8_t> jpeg);

/// A pixel's three samples, converted in double precision and clamped but not rounded.
struct Meaning {
  bool is_rgb;
  ColorSpace space;
};
std::array<double, 3> reference_color(const std::array<double, 3>& pixel, const Meaning& from,
                                      const Meaning& to);

}  // namespace gpujpeg::test
