// The per-thread shortcuts, against their plain definitions over all inputs that matter.
#include <gtest/gtest.h>

#include "codec/syntax/tables.hpp"
#include "cuda/portable/bits.hpp"
#include "cuda/portable/divider.hpp"
#include "cuda/portable/quantize.hpp"
#include "cuda/portable/symbol_table.hpp"

namespace gpujpeg::cuda {
namespace {

TEST(Quantize, EqualsDivisionWithHalvesAwayFromZero) {
  for (int step = 1; step <= 255; ++step) {
    for (int coefficient = -16384; coefficient <= 16384; ++coefficient) {
      const int magnitude = (std::abs(coefficient) + 4 * step) / (8 * step);
      const int actual = quantized_value(quantize(coefficient, quantizer_for(dct_gain * step)));
      if (actual != (coefficient < 0 ? -magnitude : magnitude))
        FAIL() << coefficient << " / " << step;
    }
  }
}

TEST(Bits, FindsExactlyTheFfBytes) {
  constexpr uint32_t bytes[] = {0x00, 0x01, 0x7F, 0x80, 0xFE, 0xFF};
  for (int choice = 0; choice < 6 * 6 * 6 * 6; ++choice) {
    uint32_t word = 0;
    uint32_t expected = 0;
    for (int at = 0, left = choice; at < 4; ++at, left /= 6) {
      word |= bytes[left % 6] << 8 * at;
      expected |= (bytes[left % 6] == 0xFF ? 1 : 0) << at;
    }
    ASSERT_EQ(ff_bytes(word), expected) << std::hex << word;
  }
}

TEST(Divider, IsExactAroundEveryKindOfMultiple) {
  constexpr uint32_t largest = (1U << 30) - 1;
  for (const uint32_t divisor :
       {1U, 2U, 3U, 7U, 120U, 8191U, 65535U, 65537U, (1U << 26) - 1, 1U << 26}) {
    const Divider divider = Divider::by(divisor);
    const uint32_t top = largest / divisor * divisor;
    for (const uint32_t dividend : {0U, divisor - 1, divisor, top - 1, top, largest}) {
      EXPECT_EQ(divider.quotient(dividend), dividend / divisor);
      EXPECT_EQ(divider.remainder(dividend), dividend % divisor);
    }
  }
}

TEST(SymbolTable, DecodesEveryWindowAsTheCodeDefinesIt) {
  // So many long codes that they spill out of the part of the table that lists them.
  HuffmanSpec crowded{{0, 1, 1, 0, 0, 0, 0, 0, 0, 1, 200, 0, 30, 0, 0, 3}, {}};
  std::iota(crowded.symbols.begin(), crowded.symbols.end(), 0);

  for (const HuffmanSpec& spec : {syntax::standard_ac_table(syntax::TableFor::luma),
                                  syntax::standard_ac_table(syntax::TableFor::chroma), crowded,
                                  HuffmanSpec{{1}, {}}, HuffmanSpec{}}) {
    std::vector<uint32_t> expected(1 << 16, Symbol::bad_code().packed);
    spec.for_each_code([&](int symbol, uint32_t code, int bits) {
      std::fill_n(&expected[code << (16 - bits)], 1 << (16 - bits),
                  Symbol::from(TableClass::ac, symbol, bits).packed);
    });
    const auto table = SymbolTable::from(TableClass::ac, spec);
    const auto search = CodeSearch::from(TableClass::ac, spec);
    for (uint32_t top = 0; top < expected.size(); ++top) {
      const uint32_t window = top << 16 | 0xABCD;
      const uint32_t listed = table.find(window).packed;
      ASSERT_EQ(search.find(window).packed, expected[top]) << std::hex << top;
      ASSERT_TRUE(listed == expected[top] || (listed == 0 && spec == crowded)) << std::hex << top;
    }
  }
}

}  // namespace
}  // namespace gpujpeg::cuda
