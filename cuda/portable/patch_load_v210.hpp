// Reads patches from v210, whose groups of six pixels do not line up with them.
#pragma once

#include <array>

#include "cuda/portable/patch.hpp"
#include "cuda/portable/v210.hpp"

namespace gpujpeg::cuda::patch_load {

// The sixteen samples of eight pixels, as v210 would hold them at the start of a row.
struct V210Run {
  static constexpr int word_count = 6;

  uint32_t words[word_count];

  GPUJPEG_DEVICE int operator[](int index) const {
    return words[index / 3] >> index % 3 * 10 & 1023;
  }

  // The pixels lie in two groups, and start 0, 1 or 2 pairs into the first. A pair takes one word
  // and one sample.
  GPUJPEG_DEVICE static V210Run load_wide(const uint8_t* row, unsigned x) {
    const auto groups =
        Bytes<2 * v210::group_bytes>::load(row + x / v210::group_pixels * v210::group_bytes);
    const unsigned pairs = x % v210::group_pixels / 2;
    V210Run run;
    uint32_t next = 0;
#pragma unroll
    for (int at = word_count - 1; at >= 0; --at) {
      const uint32_t choices[] = {groups.words[at], groups.words[at + 1], groups.words[at + 2]};
      const uint32_t word = pairs == 0 ? choices[0] : pairs == 1 ? choices[1] : choices[2];
      run.words[at] = funnel_right(next, word << 2, 2 + 10 * pairs);  // Less its two spare bits.
      next = word;
    }
    return run;
  }

  // Each sample is pushed in at the front, so that the loop can stay a loop.
  GPUJPEG_DEVICE static V210Run load_narrow(const uint8_t* row, int x, int width) {
    V210Run run{};
#pragma unroll 1
    for (int index = 2 * patch_width - 1; index >= 0; --index) {
#pragma unroll
      for (int at = word_count - 1; at > 0; --at)
        run.words[at] = run.words[at] << 10 | run[3 * at - 1];
      const int channel = index % 2 == 1 ? 0 : 1 + index / 2 % 2;
      run.words[0] =
          run.words[0] << 10 | v210::sample(row, channel, std::min(x + index / 2, width - 1));
    }
    return run;
  }
};

// The samples are converted before they are cut to eight bits, so that they are rounded once.
GPUJPEG_DEVICE Patch<2, 1> load_v210(const Surface& surface, int x, const int (&rows)[2],
                                     const ColorTransform& color) {
  const auto load = [&](const auto& load_row) {
    return std::array{load_row(surface.channels[0].row(rows[0])),
                      load_row(surface.channels[0].row(rows[1]))};
  };
  const auto runs =
      allows_wide_access<Layout::v210>(surface, x)
          ? load([&](const uint8_t* row) { return V210Run::load_wide(row, x); })
          : load([&](const uint8_t* row) { return V210Run::load_narrow(row, x, surface.width); });
  Patch<2, 1> patch;
#pragma unroll
  for (int y = 0; y < patch_height; ++y) {
    const V210Run& run = runs[y];
    const auto apply = [&](int channel, int luma, int pair) {
      return color.apply(channel, luma, run[4 * pair], run[4 * pair + 2]);
    };
    patch.luma[y] = Bytes<8>::generate([&](int at) { return apply(0, run[2 * at + 1], at / 2); });
    patch.chroma[0][y] = Bytes<4>::generate([&](int at) { return apply(1, 0, at); });
    patch.chroma[1][y] = Bytes<4>::generate([&](int at) { return apply(2, 0, at); });
  }
  return patch;
}

}  // namespace gpujpeg::cuda::patch_load
