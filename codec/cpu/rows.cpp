#include "codec/cpu/rows.hpp"

#include <algorithm>
#include <cstring>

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
  for (auto& channel : channels_) channel.assign(cuda::round_up(width, 16), cuda::neutral_chroma);
}

void PixelRow::load(const cuda::Surface& surface, int y) {
  const auto traits = cuda::traits_of(surface.layout);
  for (int index = 0; index < traits.channels; ++index) {
    const cuda::Channel& channel = surface.channels[index];
    const std::uint8_t* from = channel.row(y / traits.subsampling(index).y) + channel.offset_bytes;
    gather_by_step[traits.step(index) - 1](samples(index), from, count(index));
  }
}

void PixelRow::store(const cuda::Surface& surface, int y) const {
  const auto traits = cuda::traits_of(surface.layout);
  const cuda::Channel& luma = surface.channels[0];
  if (surface.layout == cuda::Layout::packed_32) std::memset(luma.row(y), 255, 4 * width_);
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

}  // namespace gpujpeg::cpu
