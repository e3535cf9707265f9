// Frames out of a stream of bytes.
#include "gpujpeg/splitter.hpp"

#include <gtest/gtest.h>

#include "tests/support/reference.hpp"

namespace gpujpeg::test {
namespace {

using Frames = std::vector<Bytes>;

Bytes joined(const Frames& parts) {
  Bytes all;
  for (const Bytes& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

Bytes jpeg(unsigned seed, const ReferenceSettings& settings = {.restart_interval = 1}) {
  return reference_encode(painted(PixelFormat::rgb, 24, 17, Pattern::noise, seed), settings);
}

Bytes with_segment(std::uint8_t code, const Bytes& fields, const Bytes& frame) {
  const std::size_t length = fields.size() + 2;
  return joined({{0xFF, 0xD8, 0xFF, code, std::uint8_t(length >> 8), std::uint8_t(length)},
                 fields,
                 {frame.begin() + 2, frame.end()}});
}

// Feeds the stream in chunks. A remnant shows as an empty frame.
Frames split(const Bytes& stream, std::size_t chunk_bytes, Splitter splitter = Splitter()) {
  Frames frames;
  Bytes frame;
  std::span<const std::uint8_t> held(stream.data(), 0);
  for (std::size_t fed = 0; fed < stream.size(); fed += chunk_bytes) {
    held = {held.data(), held.size() + std::min(chunk_bytes, stream.size() - fed)};
    while (const auto piece = splitter.next(held)) {
      using enum Splitter::Role;
      if (piece->role == part || piece->role == last_part) {
        frame.insert(frame.end(), held.begin(), held.begin() + piece->size);
      }
      if (piece->role == last_part || piece->role == remnant) frames.emplace_back().swap(frame);
      held = held.subspan(piece->size);
    }
    EXPECT_LT(held.size(), Splitter::lookahead_bytes);
  }
  EXPECT_EQ(splitter.in_frame(), !frame.empty());
  return frames;
}

void expect_frames(const Frames& parts, const Frames& expected) {
  for (const std::size_t chunk_bytes : {1, 2, 3, 5, 777, 1'000'000}) {
    EXPECT_TRUE(split(joined(parts), chunk_bytes) == expected) << "in chunks of " << chunk_bytes;
  }
}

TEST(Splitter, FindsFramesWhereverTheStreamIsCut) {
  const Frames frames{jpeg(1), jpeg(2, {.progressive = true}), jpeg(3, {.quality = 100})};
  expect_frames(frames, frames);
}

TEST(Splitter, TakesNeitherThumbnailsNorTablesForMarkers) {
  Bytes table(65, 0xFF);
  table[0] = 3;
  table[10] = 0xD9;
  table[20] = 0xD8;
  const Frames frames{with_segment(0xE1, jpeg(1), jpeg(2)), with_segment(0xDB, table, jpeg(3))};
  expect_frames(frames, frames);
}

TEST(Splitter, TakesASpiffHeaderAndItsImageForOneFrame) {
  const Frames frames{with_segment(0xE8, {0, 0, 0, 1, 0xFF, 0xD8}, jpeg(1))};
  expect_frames(frames, frames);
}

TEST(Splitter, SkipsPaddingAndASecondEoi) {
  expect_frames({{'-', '-', 0xFF}, jpeg(1), {0, 0, 0xFF, 0xFF, 0xD9}, Bytes(99), jpeg(2)},
                {jpeg(1), jpeg(2)});
}

TEST(Splitter, ReportsAFrameThatLostItsSoiButNotAStaleTail) {
  const Bytes whole = jpeg(1);
  expect_frames({{whole.begin() + 300, whole.end()}, whole}, {{}, whole});
  expect_frames({whole, {whole.end() - 100, whole.end()}}, {whole});
}

TEST(Splitter, AFrameThatIsCutAnywhereSparesTheNext) {
  const Bytes whole = jpeg(1);
  for (auto cut = whole.begin() + 2; cut != whole.end(); ++cut) {
    const Frames frames{{whole.begin(), cut}, whole};
    ASSERT_TRUE(split(joined(frames), 7) == frames) << "cut at " << cut - whole.begin();
  }
}

TEST(Splitter, AFalseMarkerInAScanSparesTheNextFrame) {
  const Bytes whole = jpeg(1);
  for (int code = 0; code < 256; ++code) {
    Bytes damaged = whole;
    std::ranges::copy(Bytes{0xFF, std::uint8_t(code), 0x70, 0}, damaged.end() - 50);
    ASSERT_TRUE(split(joined({damaged, whole}), 64).back() == whole) << code;
  }
}

TEST(Splitter, CutsOffAFrameThatNeverEnds) {
  const Bytes endless = joined({{0xFF, 0xD8}, Bytes(9000)});
  const Frames expected{{endless.begin(), endless.begin() + 5000}, jpeg(1)};
  EXPECT_TRUE(split(joined({endless, jpeg(1)}), 777, Splitter(5000)) == expected);
}

}  // namespace
}  // namespace gpujpeg::test
