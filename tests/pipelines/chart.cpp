#include "chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace gpujpeg::test {
namespace {

constexpr int patch_size = 64;

// The colours stay short of saturation, where clipping would hide a wrong matrix.
constexpr std::array<std::array<int, 3>, 8> patches{{{255, 255, 255},
                                                     {0, 0, 0},
                                                     {200, 40, 40},
                                                     {40, 200, 40},
                                                     {40, 40, 200},
                                                     {200, 200, 40},
                                                     {40, 200, 200},
                                                     {224, 172, 140}}};

const std::array<int, 3>& color_at(int x, int y) {
  return patches[y / patch_size * (chart_width / patch_size) + x / patch_size];
}

}  // namespace

Bytes rgb_chart() {
  Bytes frame;
  for (int y = 0; y < chart_height; ++y) {
    for (int x = 0; x < chart_width; ++x) {
      for (const int value : color_at(x, y)) frame.push_back(value);
    }
  }
  return frame;
}

Bytes yuv_chart(double red_weight, double blue_weight, bool is_420) {
  Bytes frame;
  for (int plane = 0; plane < 3; ++plane) {
    for (int y = 0; y<chart_height; y += plane> 0 && is_420 ? 2 : 1) {
      for (int x = 0; x<chart_width; x += plane> 0 ? 2 : 1) {
        const auto [r, g, b] = color_at(x, y);
        const double luma = red_weight * r + (1 - red_weight - blue_weight) * g + blue_weight * b;
        const std::array samples{16 + 219 * luma / 255,
                                 128 + 112 * (b - luma) / (1 - blue_weight) / 255,
                                 128 + 112 * (r - luma) / (1 - red_weight) / 255};
        frame.push_back(std::lround(samples[plane]));
      }
    }
  }
  return frame;
}

void write_chart(const std::string& name, const std::string& options) {
  write_file("chart.rgb", rgb_chart());
  ASSERT_TRUE(succeeds("ffmpeg -stream_loop 5 -f rawvideo -pix_fmt rgb24 -r 10 -s " + chart_size +
                       " -i chart.rgb " + options + " '" + name + "'"));
}

int chart_error(const Bytes& frames) {
  const auto is_in_middle = [](int at) { return std::abs(at % patch_size - patch_size / 2) < 16; };
  int worst = 0;
  for (int i = 0; i < std::ssize(frames); ++i) {
    const int x = i / 3 % chart_width;
    const int y = i / 3 / chart_width % chart_height;
    if (is_in_middle(x) && is_in_middle(y)) {
      worst = std::max(worst, std::abs(frames[i] - color_at(x, y)[i % 3]));
    }
  }
  return worst;
}

}  // namespace gpujpeg::test
