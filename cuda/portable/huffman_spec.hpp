// A Huffman code in the form that T.81 Annex C defines.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>

namespace gpujpeg::cuda {

inline constexpr int max_code_bits = 16;

/// AC symbols are a run of zeros (high four bits) and the size in bits of the value after it.
inline constexpr int end_of_block = 0x00;
inline constexpr int sixteen_zeros = 0xF0;

struct HuffmanSpec {
  std::array<std::uint8_t, max_code_bits> counts{};  ///< Codes of 1 bit, of 2 bits, and so on.
  std::array<std::uint8_t, 256> symbols{};           ///< In the order of their codes.

  bool operator==(const HuffmanSpec&) const = default;

  constexpr int symbol_count() const { return std::accumulate(counts.begin(), counts.end(), 0); }

  /// Calls visit(symbol, code, code_bits) for each code, shortest first.
  template <typename Visit>
  constexpr void for_each_code(Visit visit) const {
    std::uint32_t code = 0;
    int index = 0;
    for (int bits = 1; bits <= max_code_bits; ++bits, code *= 2) {
      for (int left = counts[bits - 1]; left > 0; --left) visit(symbols[index++], code++, bits);
    }
  }

  struct Code {
    std::uint32_t value;
    int bits;  ///< 0 if the symbol has no code.
  };

  constexpr Code code_of(int symbol) const {
    std::uint32_t code = 0;
    for (int bits = 1, index = 0; bits <= max_code_bits; ++bits, code *= 2) {
      for (int left = counts[bits - 1]; left > 0; --left, ++code) {
        if (symbols[index++] == symbol) return {code, bits};
      }
    }
    return {};
  }

  constexpr int code_bits(int symbol) const { return code_of(symbol).bits; }
};

}  // namespace gpujpeg::cuda
