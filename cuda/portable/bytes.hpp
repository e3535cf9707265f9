// Short runs of bytes, held in registers and moved with the widest accesses.
#pragma once

#include "cuda/portable/bits.hpp"
#include "cuda/portable/surface.hpp"

namespace gpujpeg::cuda {

/// Index one with constants only (in unrolled loops), or it ends up in local memory.
template <int count>
struct alignas(access_alignment(count)) [[gnu::may_alias]] Bytes {
  static constexpr int word_count = count / 4;

  uint32_t words[word_count];

  GPUJPEG_DEVICE int operator[](int index) const { return byte_of(words[index / 4], index % 4); }

  /// Byte i is value(i), clamped.
  template <typename Value>
  GPUJPEG_DEVICE static Bytes generate(const Value& value) {
    Bytes bytes;
#pragma unroll
    for (int at = 0; at < count; at += 4) {
      bytes.words[at / 4] = pack_clamped(value(at), value(at + 1), value(at + 2), value(at + 3));
    }
    return bytes;
  }

  /// The same in a loop, for rare paths whose code should stay small. Values must fit a byte.
  template <typename Value>
  GPUJPEG_DEVICE static Bytes gather(const Value& value) {
    static_assert(count <= 8);
    uint64_t all = 0;
#pragma unroll 1
    for (int at = count - 1; at >= 0; --at) all = all << 8 | value(at);
    Bytes bytes;
#pragma unroll
    for (int word = 0; word < word_count; ++word) bytes.words[word] = all >> 32 * word;
    return bytes;
  }

  GPUJPEG_DEVICE static Bytes filled(uint32_t byte) {
    Bytes bytes;
#pragma unroll
    for (uint32_t& word : bytes.words) word = byte * 0x01010101;
    return bytes;
  }

  /// The address must be aligned as this type is.
  GPUJPEG_DEVICE static Bytes load(const void* from) { return *static_cast<const Bytes*>(from); }
  GPUJPEG_DEVICE void store(void* to) const { *static_cast<Bytes*>(to) = *this; }

  /// The same at any address: four single bytes for the two ends, and whole words between them.
  GPUJPEG_DEVICE static Bytes load_unaligned(const uint8_t* from) {
    const int head = -reinterpret_cast<uintptr_t>(from) % 4;
    uint32_t ends = 0;
#pragma unroll
    for (int at = 0; at < 4; ++at) ends |= uint32_t{from[end_offset(at, head)]} << 8 * at;
    ends = funnel_right(ends, ends, 8 * head);
    Bytes bytes;
    uint32_t before = ends;
#pragma unroll
    for (int word = 0; word < word_count; ++word) {
      const uint32_t next =
          word + 1 < word_count ? Bytes<4>::load(from + head + 4 * word).words[0] : ends;
      bytes.words[word] = funnel_left(next, before, 8 * head);
      before = next;
    }
    return bytes;
  }

  GPUJPEG_DEVICE void store_unaligned(uint8_t* to) const {
    const int head = -reinterpret_cast<uintptr_t>(to) % 4;
#pragma unroll
    for (int at = 0; at < 4; ++at) {
      to[end_offset(at, head)] = at < head ? (*this)[at] : (*this)[count - 4 + at];
    }
#pragma unroll
    for (int word = 0; word + 1 < word_count; ++word) {
      Bytes<4>{{funnel_right(words[word + 1], words[word], 8 * head)}}.store(to + head + 4 * word);
    }
  }

  static constexpr int end_offset(int at, int head) { return at < head ? at : count - 4 + at; }

  /// Writes the first `wanted` bytes from row[offset] on, without those that fall before the row.
  GPUJPEG_DEVICE void store_part(uint8_t* row, int offset, int wanted) const {
#pragma unroll
    for (int at = 0; at < count; ++at) {
      if (at >= -offset && at < wanted) row[int64_t{offset} + at] = words[at / 4] >> at % 4 * 8;
    }
  }

  /// Writes the first `wanted` bytes one by one, `step` apart.
  GPUJPEG_DEVICE void scatter(uint8_t* to, int wanted, int step) const {
    static_assert(count <= 8);
    uint64_t all = uint64_t{words[word_count - 1]} << 32 | words[0];
#pragma unroll 1
    for (int at = 0; at < std::min(wanted, int{count}); ++at, all >>= 8) to[at * step] = all;
  }
};

/// Every `step`th byte, from `offset` on. The offset need not be a constant.
template <int step, int count>
GPUJPEG_DEVICE Bytes<count / step> deinterleave(const Bytes<count>& mixed, int offset) {
  Bytes<count / step> picked;
#pragma unroll
  for (int word = 0; word < picked.word_count; ++word) {
    const uint32_t* from = mixed.words + word * step;
    if constexpr (step == 1) {
      picked.words[word] = from[0];
    } else if constexpr (step == 2) {
      picked.words[word] = permute(from[0], from[1], 0x6420 + 0x1111 * offset);
    } else {
      const uint32_t pair = 0x10 * step + 0x11 * offset;
      const uint32_t low = permute(from[0], from[1], pair);
      const uint32_t high = permute(from[step - 2], from[step - 1], pair + 0x22 * (4 - step));
      picked.words[word] = permute(low, high, 0x5410);
    }
  }
  return picked;
}

/// A byte from each lane in turn.
template <int step, int count>
GPUJPEG_DEVICE Bytes<count * step> interleave(const Bytes<count> (&lanes)[step]) {
  const auto two_bytes = [&](int at) {
    const int first = at / step;
    const int second = (at + 1) / step;
    return permute(lanes[at % step].words[first / 4], lanes[(at + 1) % step].words[second / 4],
                   first % 4 | (4 + second % 4) << 4);
  };
  Bytes<count * step> mixed;
#pragma unroll
  for (int word = 0; word < mixed.word_count; ++word) {
    mixed.words[word] = permute(two_bytes(4 * word), two_bytes(4 * word + 2), 0x5410);
  }
  return mixed;
}

}  // namespace gpujpeg::cuda
