#include "codec/cpu/compact.hpp"

#include "codec/plan/tuning.hpp"

namespace gpujpeg::cpu {
namespace {

namespace dct = cuda::dct;
using cuda::block_side;
using cuda::block_size;

using Square = std::array<std::array<int, block_side>, block_side>;

// Transforms the columns, side by side so that the compiler makes vectors of them.
Square pass_down(const Square& in, int dropped_bits) {
  Square out;
  for (int x = 0; x < block_side; ++x) {
    dct::Line line;
    for (int y = 0; y < block_side; ++y) line[y] = in[y][x];
    line = dct::forward_pass(line, dct::half(dropped_bits));
    for (int y = 0; y < block_side; ++y) out[y][x] = dct::drop_bits(line[y], dropped_bits);
  }
  return out;
}

// What cuda::forward_dct() gives, whose order of work suits only a GPU.
struct Transformed {
  Square values;

  explicit Transformed(const cuda::BlockSamples& samples) {
    Square turned;
    for (int at = 0; at < block_size; ++at) turned[at % 8][at / 8] = samples[at / 8][at % 8] - 128;
    turned = pass_down(turned, dct::constant_bits - dct::carried_bits);
    for (int at = 0; at < block_size; ++at) values[at / 8][at % 8] = turned[at % 8][at / 8];
    values = pass_down(values, dct::constant_bits + dct::carried_bits);
  }

  int operator[](int zigzag_index) const {
    const unsigned at = cuda::zigzag_to_natural[zigzag_index];
    return values[at / 8][at % 8];
  }
};

}  // namespace

void quantize_blocks(const cuda::SamplePlane& samples, syntax::Size blocks,
                     const cuda::Quantizers& quantizers, int table, JBLOCKARRAY rows) {
  const cuda::SymbolCosts& costs = detail::standard_costs()[table];
  std::array<int, block_size> largest_zeros{};
  std::ranges::transform(quantizers.of[table], largest_zeros.begin(), [](float quantizer) {
    return quantizer == 0 ? INT16_MAX : static_cast<int>(0.5 / quantizer);
  });
  for (int y = 0; y < blocks.height; ++y) {
    for (int x = 0; x < blocks.width; ++x) {
      const cuda::BlockSamples own = block_at(samples, x, y);
      cuda::RawBlock<Transformed> block{Transformed(own), {}, cuda::worth_of_a_bit(own, table)};
#pragma GCC unroll 64
      for (int index = 1; index < block_size; ++index) {
        const std::uint32_t is_kept = std::abs(block.coefficients[index]) > largest_zeros[index];
        block.nonzero.halves[index / 32] |= is_kept << (31 - index % 32);
      }
      JBLOCK& levels = rows[y][x];
      levels[0] =
          cuda::quantized_value(cuda::quantize(block.coefficients[0], quantizers.of[table][0]));
      block.prune(quantizers, table, costs, [&](int index, int level) {
        levels[cuda::zigzag_to_natural[index]] = static_cast<JCOEF>(level);
      });
    }
  }
}

}  // namespace gpujpeg::cpu
