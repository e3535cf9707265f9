// RTP's header extension, and the numbered elements that RFC 8285 fills it with.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace gpujpeg::rtp {

/// An RTP header extension (RFC 3550, 5.3.1). Both parts are zero if a packet has none.
struct HeaderExtension {
  static constexpr std::uint16_t one_byte_profile = 0xBEDE;
  static constexpr std::uint16_t two_byte_profile = 0x1000;  ///< Plus four bits of the sender's.

  std::uint16_t profile = 0;
  std::span<const std::uint8_t> data{};

  bool has_elements() const {
    return profile == one_byte_profile || (profile & ~15) == two_byte_profile;
  }

  /// Calls visit(id, data) for each (RFC 8285, 4.2 and 4.3).
  template <typename Visit>
  void for_each_element(const Visit& visit) const {
    constexpr int padding_id = 0, one_byte_stop_id = 15;
    const bool is_short = profile == one_byte_profile;
    const std::size_t head_bytes = is_short ? 1 : 2;
    for (auto rest = data; rest.size() >= head_bytes;) {
      const int id = is_short ? rest[0] >> 4 : rest[0];
      if (id == padding_id) {
        rest = rest.subspan(1);
        continue;
      }
      const std::size_t bytes = is_short ? (rest[0] & 15) + 1 : rest[1];
      if ((is_short && id == one_byte_stop_id) || head_bytes + bytes > rest.size()) return;
      visit(id, rest.subspan(head_bytes, bytes));
      rest = rest.subspan(head_bytes + bytes);
    }
  }
};

}  // namespace gpujpeg::rtp
