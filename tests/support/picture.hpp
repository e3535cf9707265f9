// Pictures that tests own, address sample by sample, and paint.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <random>
#include <vector>

#include "gpujpeg/image.hpp"

namespace gpujpeg::test {

using Bytes = std::vector<std::uint8_t>;

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  /// Both ends included. The same on every standard library, unlike the distributions.
  int between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
  bool one_in(int chances) { return between(1, chances) == 1; }

  template <typename Range>
  auto among(const Range& choices) {
    return std::data(choices)[between(0, static_cast<int>(std::size(choices)) - 1)];
  }
  template <typename Item>
  Item among(std::initializer_list<Item> choices) {
    return among<std::initializer_list<Item>>(choices);
  }

 private:
  std::mt19937 engine_;
};

std::vector<FormatInfo> eight_bit_formats();
std::vector<FormatInfo> decodable_formats();

inline constexpr std::array all_samplings{Sampling::yuv420, Sampling::yuv422, Sampling::yuv444,
                                          Sampling::gray,   Sampling::yuv440, Sampling::yuv411};

/// How a picture's planes sit in their memory.
struct Spacing {
  int stride_multiple = 1;
  int extra_stride_bytes = 0;
  int offset_bytes = 0;

  static Spacing random(Random& random);
};

/// It knows the formats' layouts from their names, not from the codec's table.
/// Each plane is an allocation that ends with its last sample, and other bytes hold `gap_byte`.
class Picture {
 public:
  static constexpr std::uint8_t gap_byte = 0x5C;

  Picture(PixelFormat format, int width, int height, const Spacing& spacing = {});

  const FormatInfo& info() const { return format_info(format_); }
  int width() const { return width_; }
  int height() const { return height_; }
  int channels() const { return info().sampling == Sampling::gray ? 1 : 3; }

  /// The Y, Cb or Cr (or R, G or B) sample that covers a pixel. One of ten bits can only be read,
  /// and is rounded to eight as a level of the full range.
  std::uint8_t& at(int channel, int x, int y);
  std::uint8_t at(int channel, int x, int y) const;

  /// The bits around the sample stay as they are.
  void set_ten_bits(int channel, int x, int y, int level);

  /// All channels of all pixels, as libjpeg takes and gives them.
  Bytes interleaved() const;

  std::vector<Bytes>& planes() { return planes_; }
  const std::vector<Bytes>& planes() const { return planes_; }
  Image image() const;

  ColorSpace color{};

 private:
  struct Channel {
    int plane;
    int offset;
    int step;
  };

  std::uint8_t& first_byte(int channel, int x, int y);
  int first_of_ten_bits(int channel, int x) const;

  PixelFormat format_;
  int width_;
  int height_;
  int offset_bytes_;
  std::array<Channel, 3> channels_{};
  std::vector<std::size_t> strides_;
  std::vector<Bytes> planes_;
};

/// That part of interleaved samples, or all of them.
Bytes cropped(const Bytes& samples, int width, int channels, const std::optional<Region>& crop);

enum class Pattern {
  scene,      ///< Gradients, edges and texture, like a photograph.
  noise,      ///< The longest codes, and streams that are slow to synchronise.
  extremes,   ///< Only 0 and 255: the largest coefficients.
  flat,       ///< A stream that repeats exactly.
  letterbox,  ///< A scene between flat bars.
  stripes,    ///< Repeats without being flat.
};

inline constexpr std::array all_patterns{Pattern::scene, Pattern::noise,     Pattern::extremes,
                                         Pattern::flat,  Pattern::letterbox, Pattern::stripes};

void paint(Picture& picture, Pattern pattern, Random& random);
Picture painted(PixelFormat format, int width, int height, Pattern pattern, unsigned seed = 1);

}  // namespace gpujpeg::test
