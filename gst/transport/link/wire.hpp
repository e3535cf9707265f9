// What all parts of the link share: time, bytes, and numbers in network order.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <span>
#include <vector>

namespace gpujpeg::link {

using namespace std::chrono_literals;

/// On any clock that does not go back. Nothing in this folder reads a clock or touches a socket.
using Time = std::chrono::nanoseconds;
inline constexpr Time never = std::chrono::years(100);

inline double seconds_in(Time time) { return std::chrono::duration<double>(time).count(); }
inline Time time_of(double seconds) {
  return Time(static_cast<std::int64_t>(1e9 * std::min(seconds, seconds_in(never))));
}

/// Of pictures' timestamps.
inline constexpr int ticks_per_second = 90000;

inline std::int64_t whole_ticks_in(Time time, int rate) {
  return time / 1s * rate + (time % 1s * rate + 500ms) / 1s;
}

/// RTP's timestamps wrap.
inline std::uint32_t ticks_in(Time time, int rate = ticks_per_second) {
  return whole_ticks_in(time, rate);
}

inline Time time_of_ticks(std::int64_t ticks, int rate) {
  return ticks / rate * 1s + ticks % rate * Time(1s) / rate;
}

using Bytes = std::span<const std::uint8_t>;
using Datagram = std::vector<std::uint8_t>;

/// Takes up to four bytes off the front, which must have them.
inline std::uint32_t take_number(Bytes& from, std::size_t bytes) {
  std::uint32_t value = 0;
  for (const std::uint8_t byte : from.first(bytes)) value = value << 8 | byte;
  from = from.subspan(bytes);
  return value;
}

template <typename Out>
void put_number(Out& out, std::uint64_t value, int bytes) {
  while (bytes-- > 0) *out++ = static_cast<std::uint8_t>(value >> 8 * bytes);
}

constexpr std::size_t whole_words(std::size_t bytes) { return (bytes + 3) / 4 * 4; }

/// The number nearest to `near` that has these low 16 bits.
inline std::int64_t unwrap(std::uint16_t sequence, std::int64_t near) {
  return near + static_cast<std::int16_t>(sequence - near);
}

}  // namespace gpujpeg::link
