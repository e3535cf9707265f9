// Reads patches from a surface of any layout.
#pragma once

#include "cuda/portable/patch.hpp"
#include "cuda/portable/patch_load_v210.hpp"

namespace gpujpeg::cuda {
namespace patch_load {

// The bytes that hold `count` samples from column `x` on, with whatever lies between them.
template <int count, int step>
GPUJPEG_DEVICE Bytes<count * step> load_run(const Channel& channel, int x, int y) {
  return Bytes<count * step>::load(channel.row(y) + x * step);
}

template <Layout layout>
GPUJPEG_DEVICE PatchFor<layout> load_wide(const Surface& surface, int x, const int (&rows)[2]) {
  constexpr LayoutTraits traits = traits_of(layout);
  constexpr int chroma_width = PatchFor<layout>::chroma_width;
  const Channel* channels = surface.channels;
  PatchFor<layout> patch;
#pragma unroll
  for (int y = 0; y < patch_height; ++y) {
    const auto luma_run = has_unaligned_access(layout) && !surface.aligned
                              ? Bytes<patch_width * traits.luma_step>::load_unaligned(
                                    channels[0].row(rows[y]) + x * traits.luma_step)
                              : load_run<patch_width, traits.luma_step>(channels[0], x, rows[y]);
    patch.luma[y] = deinterleave<traits.luma_step>(luma_run, channels[0].offset_bytes);
    if (y >= patch.chroma_height) continue;

    const auto chroma_run = [&](int channel) {
      if constexpr (traits_of(layout).luma_step > 1) {
        return luma_run;
      } else if constexpr (layout == Layout::planar_411) {
        const uint8_t* pair = channels[channel].row(rows[y]) + x / 4;
        return Bytes<4>{{permute(pair[0], pair[1], 0x4400)}};
      } else {
        return load_run<PatchFor<layout>::chroma_width, traits_of(layout).chroma_step>(
            channels[traits.chroma_step > 1 ? 1 : channel], x / traits.chroma.x,
            rows[y] / traits.chroma.y);
      }
    };
#pragma unroll
    for (int channel = 1; channel < 3; ++channel) {
      patch.chroma[channel - 1][y] = traits.channels == 1
                                         ? Bytes<chroma_width>::filled(neutral_chroma)
                                         : deinterleave<traits.chroma_step>(
                                               chroma_run(channel), channels[channel].offset_bytes);
    }
  }
  return patch;
}

template <Layout layout>
GPUJPEG_DEVICE PatchFor<layout> load_narrow(const Surface& surface, int x, const int (&rows)[2]) {
  constexpr LayoutTraits traits = traits_of(layout);
  const auto sample = [&](int index, int at, int y) -> int {
    if (index >= traits.channels) return neutral_chroma;
    const Channel& channel = surface.channels[index];
    const Subsampling by = traits.subsampling(index);
    const int column = std::min(x + at * std::min(by.x, 2), surface.width - 1) / by.x;
    return channel.row(rows[y] / by.y)[column * traits.step(index) + channel.offset_bytes];
  };
  PatchFor<layout> patch;
#pragma unroll
  for (int y = 0; y < patch_height; ++y) {
    patch.luma[y] = Bytes<patch_width>::gather([&](int at) { return sample(0, at, y); });
    if (y >= patch.chroma_height) continue;
#pragma unroll
    for (int channel = 1; channel < 3; ++channel) {
      patch.chroma[channel - 1][y] = Bytes<PatchFor<layout>::chroma_width>::gather(
          [&](int at) { return sample(channel, at, y); });
    }
  }
  return patch;
}

// Ten-bit samples are converted before they are cut to eight, so that they are rounded once.
GPUJPEG_DEVICE Patch<2, 2> load_deep(const Surface& surface, int x, const int (&rows)[2],
                                     const ColorTransform& color) {
  // Eight samples: of luma, or Cb and Cr in turn.
  const auto load = [&](int plane, int y) {
    const uint8_t* row = surface.channels[plane].row(y);
    if (allows_wide_access<Layout::semiplanar_420_deep>(surface, x))
      return Bytes<16>::load(row + 2 * x);
    const int unit_bytes = 2 << plane;
    const int last_unit = (surface.width - 1) >> plane;
    Bytes<16> run;
#pragma unroll
    for (int word = 0; word < run.word_count; ++word) {
      run.words[word] =
          Bytes<4>::gather([&](int at) {
            const int byte = 2 * x + 4 * word + at;
            return row[std::min(byte / unit_bytes, last_unit) * unit_bytes + byte % unit_bytes];
          }).words[0];
    }
    return run;
  };
  const auto sample = [](const Bytes<16>& run, int at) -> int {
    return run.words[at / 2] >> (at % 2 * 16 + 6) & 1023;
  };
  const Bytes<16> chroma = load(1, rows[0] / 2);
  const auto apply = [&](int channel, int luma, int pair) {
    return color.apply(channel, luma, sample(chroma, 2 * pair), sample(chroma, 2 * pair + 1));
  };
  Patch<2, 2> patch;
#pragma unroll
  for (int index = 0; index < 2; ++index) {
    const Bytes<16> luma = load(0, rows[index]);
    patch.luma[index] =
        Bytes<8>::generate([&](int at) { return apply(0, sample(luma, at), at / 2); });
    patch.chroma[index][0] = Bytes<4>::generate([&](int at) { return apply(1 + index, 0, at); });
  }
  return patch;
}

}  // namespace patch_load

/// Reads and converts. Columns past the right edge repeat the last. Both rows must exist and,
/// where chroma is halved vertically, share their chroma.
template <Layout layout>
GPUJPEG_DEVICE PatchFor<layout> load_patch(const Surface& surface, int x, const int (&rows)[2],
                                           const ColorTransform& color) {
  if constexpr (layout == Layout::semiplanar_420_deep) {
    return patch_load::load_deep(surface, x, rows, color);
  } else if constexpr (layout == Layout::v210) {
    return patch_load::load_v210(surface, x, rows, color);
  } else {
    return convert(allows_wide_access<layout>(surface, x)
                       ? patch_load::load_wide<layout>(surface, x, rows)
                       : patch_load::load_narrow<layout>(surface, x, rows),
                   color);
  }
}

}  // namespace gpujpeg::cuda
