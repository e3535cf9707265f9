// The 8-point DCT of Loeffler, Ligtenberg and Moschytz, with the constants and the roundings of
// libjpeg's accurate integer method. Within a pass nothing is rounded, so its sums may be grouped
// in any way and still give libjpeg's result.
#pragma once

#include <array>

#include "cuda/portable/bytes.hpp"
#include "cuda/portable/zigzag.hpp"

namespace gpujpeg::cuda {

/// One block's rows of samples.
using BlockSamples = std::array<Bytes<block_side>, block_side>;

namespace dct {

// Unsigned, so that the coefficients of a damaged stream wrap instead of overflowing.
using Line = std::array<uint32_t, block_side>;

inline constexpr int constant_bits = 13;
inline constexpr int carried_bits = 2;  // Extra precision between the two passes.

consteval uint32_t fixed(double value) {
  return (static_cast<uint32_t>(value * (2 << constant_bits)) + 1) / 2;
}

constexpr uint32_t half(int bits) { return 1U << (bits - 1); }
constexpr int drop_bits(uint32_t value, int bits) { return static_cast<int>(value) >> bits; }

// The rotation that links frequencies 2 and 6 with two differences. It is its own transpose.
constexpr std::array<uint32_t, 2> rotate_even(uint32_t a, uint32_t b, uint32_t bias) {
  const uint32_t shared = (a + b) * fixed(0.541196100) + bias;
  return {shared + a * fixed(0.765366865), shared - b * fixed(1.847759065)};
}

// Likewise for frequencies 1, 3, 5 and 7 and the four differences, outermost first.
constexpr std::array<uint32_t, 4> rotate_odd(uint32_t a, uint32_t b, uint32_t c, uint32_t d,
                                             uint32_t bias) {
  const uint32_t shared = (a + b + c + d) * fixed(1.175875602) + bias;
  const uint32_t ac = shared - (a + c) * fixed(0.390180644);
  const uint32_t bd = shared - (b + d) * fixed(1.961570560);
  const uint32_t ad = (a + d) * -fixed(0.899976223);
  const uint32_t bc = (b + c) * -fixed(2.562915447);
  return {a * fixed(1.501321110) + ac + ad, b * fixed(3.072711026) + bd + bc,
          c * fixed(2.053119869) + ac + bc, d * fixed(0.298631336) + bd + ad};
}

// Both passes scale by 2^constant_bits and add `bias` to every output.
constexpr Line forward_pass(const Line& in, uint32_t bias) {
  const Line::value_type sums[] = {in[0] + in[7], in[1] + in[6], in[2] + in[5], in[3] + in[4]};
  const uint32_t outer = sums[0] + sums[3];
  const uint32_t inner = sums[1] + sums[2];
  const auto even = rotate_even(sums[0] - sums[3], sums[1] - sums[2], bias);
  const auto odd = rotate_odd(in[0] - in[7], in[1] - in[6], in[2] - in[5], in[3] - in[4], bias);
  return {((outer + inner) << constant_bits) + bias, odd[0], even[0], odd[1],
          ((outer - inner) << constant_bits) + bias, odd[2], even[1], odd[3]};
}

constexpr Line inverse_pass(const Line& in, uint32_t bias) {
  const uint32_t outer = ((in[0] + in[4]) << constant_bits) + bias;
  const uint32_t inner = ((in[0] - in[4]) << constant_bits) + bias;
  const auto turned = rotate_even(in[2], in[6], 0);
  const uint32_t even[] = {outer + turned[0], inner + turned[1], inner - turned[1],
                           outer - turned[0]};
  const auto odd = rotate_odd(in[1], in[3], in[5], in[7], 0);
  return {even[0] + odd[0], even[1] + odd[1], even[2] + odd[2], even[3] + odd[3],
          even[3] - odd[3], even[2] - odd[2], even[1] - odd[1], even[0] - odd[0]};
}

// The same for fewer outputs, each the mean of several, scaled by their number. The frequencies
// that cancel out in those means are not read.
template <int side>
constexpr Line reduced_inverse_pass(const Line& in, uint32_t bias) {
  const uint32_t flat = (in[0] << constant_bits) * (block_side / side) + bias;
  if constexpr (side == 4) {
    const uint32_t even = in[2] * fixed(1.847759065) - in[6] * fixed(0.765366865);
    const uint32_t outer = in[1] * fixed(2.562915447) + in[3] * fixed(0.899976223) -
                           in[5] * fixed(0.601344887) - in[7] * fixed(0.509795579);
    const uint32_t inner = in[1] * fixed(1.061594337) - in[3] * fixed(2.172734803) +
                           in[5] * fixed(1.451774981) - in[7] * fixed(0.211164243);
    return {flat + even + outer, flat - even + inner, flat - even - inner, flat + even - outer};
  } else if constexpr (side == 2) {
    const uint32_t odd = in[1] * fixed(3.624509785) - in[3] * fixed(1.272758580) +
                         in[5] * fixed(0.850430095) - in[7] * fixed(0.720959822);
    return {flat + odd, flat - odd};
  } else {
    return side == 1 ? Line{flat} : inverse_pass(in, bias);
  }
}

// The forward pass as a matrix, for dot-product instructions that read packed bytes directly.
struct Weights {
  int of[block_side][block_side];  // By frequency, then by sample.
};

consteval Weights forward_weights() {
  Weights weights{};
  for (int sample = 0; sample < block_side; ++sample) {
    Line impulse{};
    impulse[sample] = 1;
    const Line response = forward_pass(impulse, 0);
    for (int at = 0; at < block_side; ++at) weights.of[at][sample] = static_cast<int>(response[at]);
  }
  return weights;
}

}  // namespace dct

/// Calls emit(zigzag_index, coefficient) for each coefficient, scaled up by 8.
/// Working a column of frequencies at a time keeps few values in registers.
template <typename Emit>
GPUJPEG_DEVICE void forward_dct(const BlockSamples& samples, const Emit& emit) {
  constexpr dct::Weights weights = dct::forward_weights();
  constexpr int row_bits = dct::constant_bits - dct::carried_bits;
  constexpr int column_bits = dct::constant_bits + dct::carried_bits;
  constexpr uint32_t level_shift = 0x80808080;
#pragma unroll
  for (int u = 0; u < block_side; ++u) {
    dct::Line column;
#pragma unroll
    for (int y = 0; y < block_side; ++y) {
      const int left =
          weighted_sum(samples[y].words[0] ^ level_shift, weights.of[u], dct::half(row_bits));
      column[y] =
          weighted_sum(samples[y].words[1] ^ level_shift, weights.of[u] + 4, left) >> row_bits;
    }
    column = dct::forward_pass(column, dct::half(column_bits));
#pragma unroll
    for (int v = 0; v < block_side; ++v) {
      emit(zigzag_index(v, u), dct::drop_bits(column[v], column_bits));
    }
  }
}

/// What forward_dct() gives for coefficient 0: nothing is rounded on the way to it.
GPUJPEG_DEVICE int forward_dc(const BlockSamples& samples) {
  constexpr int ones[] = {1, 1, 1, 1};
  int sum = 0;
#pragma unroll
  for (const auto& row : samples) {
    sum = weighted_sum(row.words[0] ^ 0x80808080, ones, sum);
    sum = weighted_sum(row.words[1] ^ 0x80808080, ones, sum);
  }
  return sum;
}

/// The product is cut to 16 bits, as in libjpeg-turbo's vector code; those of real pictures fit.
GPUJPEG_DEVICE int16_t dequantize(int value, uint32_t step) {
  return static_cast<int16_t>(value * step);
}

/// Makes `side` by `side` samples, at the top left. coefficient(row, column) gives a dequantised
/// coefficient.
template <int side = block_side, typename Coefficient>
GPUJPEG_DEVICE BlockSamples inverse_dct(const Coefficient& coefficient) {
  constexpr int mean_bits = side == 8 ? 0 : side == 4 ? 1 : side == 2 ? 2 : 3;
  constexpr int column_bits = dct::constant_bits - dct::carried_bits + mean_bits;
  constexpr int row_bits = dct::constant_bits + dct::carried_bits + 3 + mean_bits;
  dct::Line rows[side];
#pragma unroll
  for (int u = 0; u < block_side; ++u) {
    dct::Line column;
#pragma unroll
    for (int v = 0; v < block_side; ++v) column[v] = coefficient(v, u);
    column = dct::reduced_inverse_pass<side>(column, dct::half(column_bits));
#pragma unroll
    for (int y = 0; y < side; ++y) rows[y][u] = dct::drop_bits(column[y], column_bits);
  }
  BlockSamples samples{};
#pragma unroll
  for (int y = 0; y < side; ++y) {
    const dct::Line row =
        dct::reduced_inverse_pass<side>(rows[y], dct::half(row_bits) + (128U << row_bits));
    samples[y] =
        Bytes<block_side>::generate([&](int x) { return dct::drop_bits(row[x], row_bits); });
  }
  return samples;
}

}  // namespace gpujpeg::cuda
