#include "cuda/decode/convert.hpp"

#include "cuda/portable/patch_store.hpp"
#include "cuda/tile/stage.cuh"
#include "cuda/tuning.hpp"

namespace gpujpeg::cuda {
namespace decode {

using Source = ConvertTask::Source;

// The samples of one plane row that a run of doubled samples draws on: one more at each end.
template <int count>
struct Neighbourhood {
  int values[count + 2];

  GPUJPEG_DEVICE Neighbourhood(const SamplePlane& plane, int x, int y) {
    const uint8_t* row = plane.row(std::clamp(y, 0, plane.height - 1));
    const auto middle = Bytes<count>::load(row + x);
    values[0] = row[std::max(x - 1, 0)];
#pragma unroll
    for (int at = 0; at < count; ++at) values[1 + at] = middle[at];
    values[count + 1] = row[std::min(x + count, plane.width - 1)];
  }

  GPUJPEG_DEVICE int near(int doubled) const { return values[1 + doubled / 2]; }
  GPUJPEG_DEVICE int far(int doubled) const { return values[doubled / 2 + doubled % 2 * 2]; }
};

// `phase` is whether `x` is odd.
template <int phase>
GPUJPEG_DEVICE Bytes<8> double_across(const SamplePlane& plane, int down, int x, int y) {
  const Neighbourhood<4> row(plane, x / 2, y >> (down - 1));
  if (down == 1) {
    return Bytes<8>::generate(
        [&](int at) { return interpolate(row.near(phase + at), row.far(phase + at), phase + at); });
  }
  const Neighbourhood<4> other(plane, x / 2, (y >> 1) + (y & 1) * 2 - 1);
  return Bytes<8>::generate([&](int at) {
    at += phase;
    return interpolate_columns(3 * row.near(at) + other.near(at), 3 * row.far(at) + other.far(at),
                               at);
  });
}

// What resample() gives for `count` samples in a row, with the usual cases done a word at a time.
template <int count>
GPUJPEG_DEVICE Bytes<count> fetch(const Source& source, int x, int y) {
  const SamplePlane& plane = source.plane;
  const Subsampling up = source.resampling.up;
  const auto run = [&](int row) {
    return Bytes<count>::load(plane.row(std::clamp(row, 0, plane.height - 1)) + x);
  };
  if (plane.data == nullptr) return Bytes<count>::filled(neutral_chroma);
  if (source.resampling == Resampling{}) return run(y);
  if (source.resampling == Resampling{{1, 2}, {}}) {
    const auto near = run(y >> 1);
    const auto far = run((y >> 1) + (y & 1) * 2 - 1);
    return Bytes<count>::generate([&](int at) { return interpolate(near[at], far[at], y); });
  }
  if (source.resampling == Resampling{{}, {1, 2}}) {
    const auto upper = run(2 * y);
    const auto lower = run(2 * y + 1);
    return Bytes<count>::generate([&](int at) {
      return box_average(upper[at] + lower[at], {1, 2}, at);
    });
  }
  if constexpr (count == 8) {
    if (up.x == 2 && source.resampling.down == Subsampling{} &&
        interpolates(plane, source.resampling) && x / 2 + 4 <= plane.width) {
      return x % 2 == 0 ? double_across<0>(plane, up.y, x, y) : double_across<1>(plane, up.y, x, y);
    }
  }
  return Bytes<count>::gather(
      [&](int at) { return resample(plane, source.resampling, x + at, y); });
}

struct Convert {
  static constexpr int max_threads = tuning::convert_threads;
  static constexpr int min_tiles_per_sm = 768 / max_threads;
  using Task = ConvertTask;
  struct Shared {};

  static constexpr uint32_t patches_across(const Surface& target) {
    return divide_rounding_up<uint32_t>(target.width, patch_width);
  }

  static constexpr uint32_t patch_count(const Surface& target) {
    return patches_across(target) * divide_rounding_up<uint32_t>(target.height, patch_height);
  }

  static constexpr uint32_t tiles(const ConvertTask& task) {
    return divide_rounding_up<uint32_t>(patch_count(task.target), max_threads);
  }

  GPUJPEG_DEVICE static void run(const ConvertTask& task, TilePlace place, Shared& /*shared*/) {
    const Surface& target = task.target;
    const uint32_t index = place.index * max_threads + thread_index();
    if (index >= patch_count(target)) return;
    const int x = task.left + index % patches_across(target) * patch_width;
    const int y = task.top + index / patches_across(target) * patch_height;

    // Many layouts share these, so they stand outside the switch, where they are compiled once.
    const Subsampling chroma = traits_of(target.layout).chroma;
    PatchRows fourth{Bytes<patch_width>::filled(255), Bytes<patch_width>::filled(255)};
    Patch<1, 1> full{};
    if (chroma.x == 1 || task.subsamples_last) full = make_full_patch(task, x, y, fourth);

    if (chroma.x == 1) {
      store(full, fourth, task, x, y);
    } else if (chroma.y == 1) {
      store(make_patch<2, 1>(task, full, x, y), fourth, task, x, y);
    } else {
      store(make_patch<2, 2>(task, full, x, y), fourth, task, x, y);
    }
  }

 private:
  template <int across, int down>
  GPUJPEG_DEVICE static Patch<across, down> fetch_patch(const ConvertTask& task, int x, int y) {
    Patch<across, down> patch{};
#pragma unroll
    for (int row = 0; row < patch_height; ++row) {
      // Repeating the last row gives subsampling what libjpeg's would see.
      const int source_y = std::min(y + row, task.source_height - 1);
      if (!task.luma_is_in_place)
        patch.luma[row] = fetch<patch_width>(task.sources[0], x, source_y);
      if (row >= patch.chroma_height) continue;
#pragma unroll
      for (int channel = 0; channel < 2; ++channel) {
        patch.chroma[channel][row] =
            fetch<patch_width / across>(task.sources[1 + channel], x / across, source_y / down);
      }
    }
    return patch;
  }

  GPUJPEG_DEVICE static Patch<1, 1> make_full_patch(const ConvertTask& task, int x, int y,
                                                    PatchRows& fourth) {
    Patch<1, 1> patch = fetch_patch<1, 1>(task, x, y);
    if (task.fourth == Fourth::alpha) fetch_fourth(task, x, y, fourth);
    if (task.fourth >= Fourth::black) patch = apply_black(task, patch, x, y);
    return convert(patch, task.color);
  }

  GPUJPEG_DEVICE static void fetch_fourth(const ConvertTask& task, int x, int y, PatchRows& rows) {
    const Source& source = task.sources[3];
#pragma unroll
    for (int row = 0; row < patch_height; ++row) {
      const int source_y = std::min(y + row, task.source_height - 1);
      rows[row] = Bytes<patch_width>::gather(
          [&](int at) { return resample(source.plane, source.resampling, x + at, source_y); });
    }
  }

  GPUJPEG_DEVICE static Patch<1, 1> apply_black(const ConvertTask& task, const Patch<1, 1>& inks,
                                                int x, int y) {
    PatchRows black;
    fetch_fourth(task, x, y, black);
    Patch<1, 1> patch = convert(inks, task.from_ycck);
    const int inversion = task.fourth == Fourth::black_after_ycc ? 255 : 0;
#pragma unroll
    for (int at = 0; at < 3 * patch_height; ++at) {
      auto& run = at < patch_height ? patch.luma[at] : patch.chroma[at / 2 - 1][at % 2];
      run = Bytes<patch_width>::generate(
          [&](int column) { return darken(run[column] ^ inversion, black[at % 2][column]); });
    }
    return patch;
  }

  template <int across, int down>
  GPUJPEG_DEVICE static Patch<across, down> make_patch(const ConvertTask& task, Patch<1, 1> full,
                                                       int x, int y) {
    if (!task.subsamples_last) return convert(fetch_patch<across, down>(task, x, y), task.color);
    // The last pixel of an odd width is averaged with itself.
    if (const int pixels = task.source_width - x; pixels < patch_width && pixels % 2 == 1) {
#pragma unroll
      for (int at = 0; at < 2 * patch_height; ++at) {
        auto& run = full.chroma[at / 2][at % 2];
        run = Bytes<patch_width>::generate(
            [&](int column) { return column == pixels ? run[column & ~1] : run[column]; });
      }
    }
    return subsample<across, down>(full, x / across);
  }

  template <int across, int down>
  GPUJPEG_DEVICE static void store(const Patch<across, down>& patch, const PatchRows& fourth,
                                   const ConvertTask& task, int x, int y) {
    with_layout<Access::write>(task.target.layout, [&](auto layout) {
      if constexpr (std::is_same_v<PatchFor<layout.value>, Patch<across, down>>) {
        store_patch<layout.value>(patch, {fourth, !task.luma_is_in_place}, task.target,
                                  x - task.left, y - task.top);
      }
    });
  }
};

}  // namespace decode

void preload_convert_kernel() { preload_stage<decode::Convert>(); }

void launch_convert(const Tasks<ConvertTask>& tasks, Stream stream) {
  launch_stage<decode::Convert>(tasks, stream);
}

}  // namespace gpujpeg::cuda
