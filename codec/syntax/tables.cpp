#include "codec/syntax/tables.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "cuda/portable/zigzag.hpp"

namespace gpujpeg::syntax {
namespace {

// Tables K.1 and K.2.
// clang-format off
constexpr std::uint8_t luma_steps[8][8] = {
    {16, 11, 10, 16,  24,  40,  51,  61},
    {12, 12, 14, 19,  26,  58,  60,  55},
    {14, 13, 16, 24,  40,  57,  69,  56},
    {14, 17, 22, 29,  51,  87,  80,  62},
    {18, 22, 37, 56,  68, 109, 103,  77},
    {24, 35, 55, 64,  81, 104, 113,  92},
    {49, 64, 78, 87, 103, 121, 120, 101},
    {72, 92, 95, 98, 112, 100, 103,  99},
};
constexpr std::uint8_t chroma_steps[8][8] = {
    {17, 18, 24, 47, 99, 99, 99, 99},
    {18, 21, 26, 66, 99, 99, 99, 99},
    {24, 26, 56, 99, 99, 99, 99, 99},
    {47, 66, 99, 99, 99, 99, 99, 99},
    {99, 99, 99, 99, 99, 99, 99, 99},
    {99, 99, 99, 99, 99, 99, 99, 99},
    {99, 99, 99, 99, 99, 99, 99, 99},
    {99, 99, 99, 99, 99, 99, 99, 99},
};
// clang-format on

// Tables K.3 and K.4.
constexpr HuffmanSpec luma_dc{{0, 1, 5, 1, 1, 1, 1, 1, 1}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}};
constexpr HuffmanSpec chroma_dc{{0, 3, 1, 1, 1, 1, 1, 1, 1, 1, 1}, luma_dc.symbols};

// In tables K.5 and K.6, every run and size without a short code has one of 16 bits, in order.
constexpr HuffmanSpec ac_table(const decltype(HuffmanSpec::counts)& counts,
                               std::initializer_list<std::uint8_t> short_coded) {
  HuffmanSpec spec{counts, {}};
  auto* next = std::ranges::copy(short_coded, spec.symbols.begin()).out;
  for (int run = 0; run < 16; ++run) {
    for (int size = 1; size <= 10; ++size) {
      const auto symbol = static_cast<std::uint8_t>(run << 4 | size);
      if (std::ranges::find(short_coded, symbol) == short_coded.end()) *next++ = symbol;
    }
  }
  return spec;
}

constexpr HuffmanSpec luma_ac =
    ac_table({0, 2, 1, 3, 3, 2, 4, 3, 5, 5, 4, 4, 0, 0, 1, 125},
             {0x01, 0x02, 0x03, 0x00, 0x04, 0x11, 0x05, 0x12, 0x21, 0x31, 0x41, 0x06, 0x13,
              0x51, 0x61, 0x07, 0x22, 0x71, 0x14, 0x32, 0x81, 0x91, 0xA1, 0x08, 0x23, 0x42,
              0xB1, 0xC1, 0x15, 0x52, 0xD1, 0xF0, 0x24, 0x33, 0x62, 0x72, 0x82});
constexpr HuffmanSpec chroma_ac = ac_table(
    {0, 2, 1, 2, 4, 4, 3, 4, 7, 5, 4, 4, 0, 1, 2, 119},
    {0x00, 0x01, 0x02, 0x03, 0x11, 0x04, 0x05, 0x21, 0x31, 0x06, 0x12, 0x41, 0x51, 0x07, 0x61,
     0x71, 0x13, 0x22, 0x32, 0x81, 0x08, 0x14, 0x42, 0x91, 0xA1, 0xB1, 0xC1, 0x09, 0x23, 0x33,
     0x52, 0xF0, 0x15, 0x62, 0x72, 0xD1, 0x0A, 0x16, 0x24, 0x34, 0xE1, 0x25, 0xF1});

// Halving chroma blurs it, and so does the decoder's smooth doubling. These make up for some of
// that, by frequency.
constexpr std::array<int, cuda::block_side> gains_for_halving{64, 65, 69, 74, 79, 84, 88, 91};

// Steps rise with the distance from DC: in a straight line for luma, and as a square for chroma.
cuda::Ladder make_compact_ladder(bool halves_across, bool halves_down) {
  cuda::Ladder ladder{};
  ladder.is_compact = true;
  for (int at = 0; at < cuda::block_size; ++at) {
    const auto [row, column] = std::div(at, cuda::block_side);
    const int index = cuda::zigzag_index(row, column);
    const double distance = std::sqrt(row * row + column * column);
    ladder.shapes[0][index] = std::lround(14.6 * distance);
    ladder.shapes[1][index] = std::lround(0.736 * (5 + distance) * (5 + distance));
    ladder.chroma_gains[index] = gains_for_halving[halves_across ? column : 0] *
                                 gains_for_halving[halves_down ? row : 0] / cuda::Ladder::unit_gain;
  }
  return ladder;
}

}  // namespace

QuantTable quant_table(const cuda::Ladder& ladder, TableFor use, cuda::Rung rung) {
  QuantTable table{};
  for (int index = 0; index < cuda::block_size; ++index)
    table[index] = ladder.step(rung, static_cast<int>(use), index);
  return table;
}

const cuda::Ladder& standard_ladder() {
  static constexpr cuda::Ladder standard = [] {
    cuda::Ladder ladder{};
    for (int row = 0; row < 8; ++row) {
      for (int column = 0; column < 8; ++column) {
        ladder.shapes[0][cuda::zigzag_index(row, column)] = luma_steps[row][column];
        ladder.shapes[1][cuda::zigzag_index(row, column)] = chroma_steps[row][column];
      }
    }
    return ladder;
  }();
  return standard;
}

const cuda::Ladder& compact_ladder(bool halves_across, bool halves_down) {
  static const std::array ladders{
      make_compact_ladder(false, false), make_compact_ladder(true, false),
      make_compact_ladder(false, true), make_compact_ladder(true, true)};
  return ladders[(halves_across ? 1 : 0) + (halves_down ? 2 : 0)];
}

QuantTable standard_quant_table(TableFor use, int quality) {
  // Scaling them again would be a third of the host's work for a frame.
  static const auto by_quality = [] {
    std::array<std::array<QuantTable, 2>, 100> tables{};
    for (int at = 0; auto& [luma, chroma] : tables) {
      const cuda::Rung rung = cuda::Rung::of(++at);
      luma = quant_table(standard_ladder(), TableFor::luma, rung);
      chroma = quant_table(standard_ladder(), TableFor::chroma, rung);
    }
    return tables;
  }();
  return by_quality[std::clamp(quality, 1, 100) - 1][static_cast<int>(use)];
}

const HuffmanSpec& standard_dc_table(TableFor use) {
  return use == TableFor::luma ? luma_dc : chroma_dc;
}

const HuffmanSpec& standard_ac_table(TableFor use) {
  return use == TableFor::luma ? luma_ac : chroma_ac;
}

}  // namespace gpujpeg::syntax
