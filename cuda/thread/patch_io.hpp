// Moves patches between registers and a surface of any layout.
// Whole patches of an aligned surface use wide accesses; the rest go byte by byte.
#pragma once

#include "cuda/thread/patch.hpp"

namespace gpujpeg::cuda {

GPUJPEG_DEVICE bool allows_wide_access(const Surface& surface, int x) {
  return surface.aligned && x + patch_width <= surface.width;
}

namespace patch_io {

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
    const auto luma_run = load_run<patch_width, traits.luma_step>(channels[0], x, rows[y]);
    patch.luma[y] = deinterleave<traits.luma_step>(luma_run, channels[0].offset_bytes);
    if (y >= patch.chroma_height) continue;

    const auto chroma_run = [&](int channel) {
      if constexpr (traits_of(layout).luma_step > 1) {
        return luma_run;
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
    const int column = std::min(x + at * by.x, surface.width - 1) / by.x;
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

template <int count>
GPUJPEG_DEVICE Bytes<2 * count> interleave_pair(const Bytes<count>& first,
                                                const Bytes<count>& second, bool swapped) {
  return interleave({swapped ? second : first, swapped ? first : second});
}

// Row `row` of the patch goes to row `y` of the surface.
template <Layout layout>
GPUJPEG_DEVICE void store_wide(const PatchFor<layout>& patch, int row, const Surface& surface,
                               int x, int y) {
  constexpr LayoutTraits traits = traits_of(layout);
  const Channel* channels = surface.channels;
  const auto& luma = patch.luma[row];
  const auto& cb = patch.chroma[0][row / traits.chroma.y];
  const auto& cr = patch.chroma[1][row / traits.chroma.y];
  const bool cr_first = channels[2].offset_bytes < channels[1].offset_bytes;
  uint8_t* const to = channels[0].row(y) + x * traits.luma_step;

  if constexpr (traits.luma_step > 2) {
    Bytes<patch_width> lanes[traits.luma_step];
#pragma unroll
    for (int at = 0; at < traits.luma_step; ++at) {
      lanes[at] = Bytes<patch_width>::filled(255);
      if (channels[0].offset_bytes == at) lanes[at] = luma;
      if (channels[1].offset_bytes == at) lanes[at] = cb;
      if (channels[2].offset_bytes == at) lanes[at] = cr;
    }
    interleave(lanes).store(to);
  } else if constexpr (traits.luma_step == 2) {
    interleave_pair(luma, interleave_pair(cb, cr, cr_first), channels[0].offset_bytes == 1)
        .store(to);
  } else {
    luma.store(to);
    if (traits.channels == 1 || row >= patch.chroma_height) return;
    const int chroma_y = y / traits.chroma.y;
    if constexpr (traits.chroma_step == 2) {
      interleave_pair(cb, cr, cr_first).store(channels[1].row(chroma_y) + x);
    } else {
      cb.store(channels[1].row(chroma_y) + x / traits.chroma.x);
      cr.store(channels[2].row(chroma_y) + x / traits.chroma.x);
    }
  }
}

template <Layout layout>
GPUJPEG_DEVICE void store_narrow(const PatchFor<layout>& patch, int row, const Surface& surface,
                                 int x, int y) {
  constexpr LayoutTraits traits = traits_of(layout);
  const int pixels = std::min(surface.width - x, int{patch_width});
  const auto put = [&](const auto& samples, int index, int offset_bytes) {
    const Subsampling by = traits.subsampling(index);
    uint8_t* const to = surface.channels[index].row(y / by.y) + x / by.x * traits.step(index);
    samples.scatter(to + offset_bytes, divide_rounding_up(pixels, by.x), traits.step(index));
  };
  const Channel* channels = surface.channels;
  put(patch.luma[row], 0, channels[0].offset_bytes);
  if (traits.channels == 1 || row >= patch.chroma_height) return;
  put(patch.chroma[0][row / traits.chroma.y], 1, channels[1].offset_bytes);
  put(patch.chroma[1][row / traits.chroma.y], 2, channels[2].offset_bytes);

  if constexpr (layout == Layout::packed_32) {
    const int used = channels[0].offset_bytes + channels[1].offset_bytes + channels[2].offset_bytes;
    put(Bytes<patch_width>::filled(255), 0, (0 + 1 + 2 + 3) - used);
  }
  // A row of odd width ends in half a pair of pixels.
  if (layout == Layout::packed_422 && pixels % 2 == 1) {
    uint8_t* const last = channels[0].row(y) + 2 * (x + pixels - 1) + channels[0].offset_bytes;
    last[2] = last[0];
  }
}

}  // namespace patch_io

/// Columns past the right edge repeat the last. Both rows must exist and, where chroma is halved
/// vertically, share their chroma.
template <Layout layout>
GPUJPEG_DEVICE PatchFor<layout> load_patch(const Surface& surface, int x, const int (&rows)[2]) {
  return allows_wide_access(surface, x) ? patch_io::load_wide<layout>(surface, x, rows)
                                        : patch_io::load_narrow<layout>(surface, x, rows);
}

/// Pixels outside the surface are left out.
template <Layout layout>
GPUJPEG_DEVICE void store_patch(const PatchFor<layout>& patch, const Surface& surface, int x,
                                int y) {
#pragma unroll
  for (int row = 0; row < patch_height; ++row) {
    if (y + row == surface.height) return;
    if (allows_wide_access(surface, x)) {
      patch_io::store_wide<layout>(patch, row, surface, x, y + row);
    } else {
      patch_io::store_narrow<layout>(patch, row, surface, x, y + row);
    }
  }
}

}  // namespace gpujpeg::cuda
