#include "codec/cpu/rows.hpp"

#include <algorithm>
#include <cstring>

#include "cuda/portable/resample.hpp"
#include "cuda/portable/v210.hpp"

// 32-bit multiplies are slow in plain SSE2, so the loader picks a version for this processor.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define GPUJPEG_VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define GPUJPEG_VECTORIZED
#endif

namespace gpujpeg::cpu {
namespace {

using Samples = std::uint8_t* __restrict;

// Constant steps let the compiler vectorise the loop.
template <int to_step, int from_step>
void copy_samples(Samples to, const std::uint8_t* __restrict from, int count) {
  for (int x = 0; x < count; ++x) to[x * to_step] = from[x * from_step];
}

constexpr std::array gather_by_step{copy_samples<1, 1>, copy_samples<1, 2>, copy_samples<1, 3>,
                                    copy_samples<1, 4>};
constexpr std::array scatter_by_step{copy_samples<1, 1>, copy_samples<2, 1>, copy_samples<3, 1>,
                                     copy_samples<4, 1>};

template <int chroma_step>
[[gnu::always_inline]] inline void convert_pixels(const cuda::ColorTransform color, Samples luma,
                                                  Samples cb, Samples cr, int chroma_count) {
  const auto clamp = [](int value) { return std::min(std::max(value, 0), 255); };
  for (int x = 0; x < chroma_count; ++x) {
    const int first = luma[x * chroma_step];
    const int second = cb[x];
    const int third = cr[x];
    for (int at = 0; at < chroma_step; ++at) {
      luma[x * chroma_step + at] = clamp(color.apply(0, luma[x * chroma_step + at], second, third));
    }
    cb[x] = clamp(color.apply(1, first, second, third));
    cr[x] = clamp(color.apply(2, first, second, third));
  }
}

GPUJPEG_VECTORIZED void convert_row(const cuda::ColorTransform& color, Samples luma, Samples cb,
                                    Samples cr, int chroma_count, int chroma_step) {
  if (chroma_step == 1) return convert_pixels<1>(color, luma, cb, cr, chroma_count);
  convert_pixels<2>(color, luma, cb, cr, chroma_count);
}

}  // namespace

PixelRow::PixelRow(int width, int chroma_step) : width_(width), chroma_step_(chroma_step) {
  constexpr int widest_mcu = 32;
  for (auto& channel : channels_)
    channel.assign(cuda::round_up(width, widest_mcu), cuda::neutral_chroma);
  std::ranges::fill(channels_[3], 255);
}

void PixelRow::load(const cuda::Surface& surface, int y, const cuda::ColorTransform& color) {
  if (surface.layout == cuda::Layout::semiplanar_420_deep) return load_deep(surface, y, color);
  if (surface.layout == cuda::Layout::v210) return load_v210(surface.channels[0].row(y), color);
  const auto traits = cuda::traits_of(surface.layout);
  for (int index = 0; index < traits.channels; ++index) {
    const cuda::Channel& channel = surface.channels[index];
    const std::uint8_t* from = channel.row(y / traits.subsampling(index).y) + channel.offset_bytes;
    if (traits.subsampling(index).x == step(index)) {
      gather_by_step[traits.step(index) - 1](samples(index), from, count(index));
    } else {
      for (int x = 0; x < count(index); ++x) samples(index)[x] = from[x / 2];
    }
  }
  convert(color);
}

void PixelRow::load_deep(const cuda::Surface& surface, int y, const cuda::ColorTransform& color) {
  const auto sample = [](const std::uint8_t* at) { return at[1] << 2 | at[0] >> 6; };
  const std::uint8_t* luma = surface.channels[0].row(y);
  const std::uint8_t* chroma = surface.channels[1].row(y / 2);
  for (int index = 0; index < 3; ++index) {
    for (int x = 0; x < width_; x += step(index)) {
      const std::uint8_t* pair = chroma + x / 2 * 4;
      samples(index)[x / step(index)] = std::clamp(
          color.apply(index, sample(luma + 2 * x), sample(pair), sample(pair + 2)), 0, 255);
    }
  }
}

void PixelRow::load_v210(const std::uint8_t* row, const cuda::ColorTransform& color) {
  using cuda::v210::sample;
  for (int x = 0; x < width_; x += 2) {
    const int cb = sample(row, 1, x);
    const int cr = sample(row, 2, x);
    const auto apply = [&](int channel, int luma) {
      return std::clamp(color.apply(channel, luma, cb, cr), 0, 255);
    };
    // A row of odd width has room for a whole last pair, here and in its group.
    samples(0)[x] = apply(0, sample(row, 0, x));
    samples(0)[x + 1] = apply(0, sample(row, 0, x + 1));
    samples(1)[x / 2] = apply(1, 0);
    samples(2)[x / 2] = apply(2, 0);
  }
}

void PixelRow::store(const cuda::Surface& surface, int y) const {
  const auto traits = cuda::traits_of(surface.layout);
  const cuda::Channel& luma = surface.channels[0];
  if (surface.layout == cuda::Layout::packed_32) {
    const int offset = cuda::fourth_offset(luma.offset_bytes, surface.channels[1].offset_bytes,
                                           surface.channels[2].offset_bytes);
    scatter_by_step[3](luma.row(y) + offset, samples(3), width_);
  }
  for (int index = 0; index < traits.channels; ++index) {
    const cuda::Channel& channel = surface.channels[index];
    std::uint8_t* to = channel.row(y / traits.subsampling(index).y) + channel.offset_bytes;
    scatter_by_step[traits.step(index) - 1](to, samples(index), count(index));
  }
  // A row of odd width ends in half a pair of pixels.
  if (surface.layout == cuda::Layout::packed_422 && width_ % 2 == 1) {
    luma.row(y)[2 * width_ + luma.offset_bytes] = samples(0)[width_ - 1];
  }
}

void PixelRow::convert(const cuda::ColorTransform& color) {
  if (color.kind == cuda::ColorTransform::Kind::identity) return;
  convert_row(color, samples(0), samples(1), samples(2), count(1), chroma_step_);
}

void PixelRow::extend(int width) {
  for (int channel = 0; channel < 3; ++channel) {
    std::uint8_t* end = samples(channel) + count(channel);
    std::fill(end, samples(channel) + width / step(channel), end[-1]);
  }
}

void downsample(const PixelRow& upper, const PixelRow& lower, int channel, cuda::Subsampling box,
                std::span<std::uint8_t> out, int first_column) {
  const std::uint8_t* above = upper.samples(channel);
  const std::uint8_t* below = lower.samples(channel);
  const int step = upper.step(channel);
  if (step == box.x && (box.y == 1 || std::memcmp(above, below, out.size()) == 0)) {
    std::memcpy(out.data(), above, out.size());
    return;
  }
  for (int x = 0; x < static_cast<int>(out.size()); ++x) {
    int sum = 0;
    for (int pixel = x * box.x; pixel < (x + 1) * box.x; ++pixel) {
      const int at = pixel >> (step - 1);
      sum += above[at] + (box.y == 2 ? below[at] : 0);
    }
    out[x] = cuda::box_average(sum, box, first_column + x);
  }
}

}  // namespace gpujpeg::cpu
