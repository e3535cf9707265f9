// The code that looks at markers only: the header parser and the frame splitter.
#include <algorithm>

#include "gpujpeg/decoder.hpp"
#include "gpujpeg/encoder.hpp"
#include "gpujpeg/splitter.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/hostile.hpp"

namespace gpujpeg::fuzz {

std::vector<Bytes> jpeg_seeds() {
  Random random(1);
  Encoder encoder = *Encoder::create(Device::cpu());
  std::vector<Bytes> seeds;
  while (seeds.size() < 96) {
    const test::Picture picture =
        test::painted(PixelFormat::rgba, random.between(1, 64), random.between(1, 48),
                      random.among(test::all_patterns));
    EncodeSettings settings{.quality = random.among({20, 85, 100}),
                            .sampling = random.among(test::all_samplings),
                            .restart_interval = random.among({0, 1, 3}),
                            .interleaved = !random.one_in(4),
                            .optimize_huffman = random.one_in(2)};
    if (random.one_in(2)) {
      settings.stored_colors = static_cast<StoredColors>(random.between(0, 3));
      settings.alpha = random.one_in(4);
      settings.header = static_cast<Header>(random.between(0, 3));
      settings.orientation = static_cast<Orientation>(random.between(1, 2));
      settings.comment = random.among({"", "CS=ITU601", "a comment"});
    }
    const Result<Buffer> jpeg = encoder.encode(picture.image(), settings);
    if (!jpeg) continue;  // Not every header can describe every kind of sample.
    seeds.emplace_back(jpeg->bytes().begin(), jpeg->bytes().end());
    seeds.push_back(test::random_jpeg(random, picture.width(), picture.height()));
  }
  return seeds;
}

namespace {

void check_headers(View jpeg, Random& random) {
  const std::string_view comment = comment_of(jpeg);
  const auto* const text = reinterpret_cast<const std::uint8_t*>(comment.data());
  require(
      comment.empty() || (text > jpeg.data() && text + comment.size() <= jpeg.data() + jpeg.size()),
      "the comment is a part of the JPEG");

  const Result<JpegInfo> info = probe(jpeg);
  if (!info) return require_refusal(info.error());
  const std::uint64_t pixels = std::uint64_t(info->width) * info->height;
  require(info->width > 0 && info->height > 0 && pixels <= default_max_pixels,
          "the size is within the limit");
  require(required(probe(jpeg, pixels), "a picture at the limit is accepted") == *info,
          "the limit changes nothing else");
  const Result<JpegInfo> limited = probe(jpeg, pixels - 1);
  require(!limited && limited.error().kind == ErrorKind::over_limit,
          "a picture over the limit is refused");

  const Result<JpegInfo> cut =
      probe(Bytes(jpeg.begin(), jpeg.begin() + random.between(0, int(jpeg.size()))));
  require(
      cut ? *cut == *info
          : cut.error().kind == ErrorKind::truncated ||
                (cut.error().kind == ErrorKind::over_limit && info->coding != Coding::sequential),
      "a JPEG that is cut short says the same, or has too few bytes");

  // This reads the headers of the later scans too.
  static const Decoder decoder = *Decoder::create(*Device::open());
  const MemoryUse use =
      required(decoder.memory_needed(jpeg, {info->format, info->width, info->height, info->color}),
               "the decoder accepts what probe() does");
  const std::uint64_t padded_pixels = std::uint64_t(info->width + 32) * (info->height + 32);
  require(use.device_bytes <= 48 * padded_pixels + 64 * jpeg.size() + (1 << 20),
          "memory is in line with the picture and its bytes");
}

std::vector<Bytes> stream_seeds() {
  std::vector<Bytes> seeds = jpeg_seeds();
  for (std::size_t at = 0; at + 1 < seeds.size(); at += 2) {
    Bytes& stream = seeds[at];
    const Bytes& next = seeds[at + 1];
    if (at % 8 == 0) {
      const std::size_t length = next.size() + 2;  // As a thumbnail.
      stream.insert(stream.begin() + 2, next.begin(), next.end());
      stream.insert(stream.begin() + 2,
                    {0xFF, 0xE1, std::uint8_t(length >> 8), std::uint8_t(length)});
    }
    stream.resize(stream.size() + at % 3 * 5);
    stream.insert(stream.end(), next.begin(), next.end());
  }
  return seeds;
}

struct Found {
  std::size_t start;
  std::size_t end;  // The same, for a remnant.

  bool operator==(const Found&) const = default;
};

// The first `fine_bytes` arrive in chunks, and the rest at once.
std::vector<Found> split(View stream, std::size_t max_frame_bytes, std::size_t fine_bytes,
                         std::size_t chunk_bytes) {
  Splitter splitter(max_frame_bytes);
  std::vector<Found> frames;
  std::size_t start = 0;
  for (std::size_t taken = 0, fed = 0; fed < stream.size();) {
    fed = fed < fine_bytes ? std::min(fed + chunk_bytes, stream.size()) : stream.size();
    while (const auto piece = splitter.next(stream.subspan(taken, fed - taken))) {
      require(piece->size <= fed - taken, "a piece is a part of the bytes offered");
      taken += piece->size;
      require(piece->role == Splitter::Role::filler || piece->role == Splitter::Role::remnant ||
                  taken - start <= max_frame_bytes,
              "no frame grows past the limit");
      if (piece->role == Splitter::Role::remnant) frames.push_back({taken, taken});
      if (piece->role == Splitter::Role::last_part) {
        require(taken >= start + 2 && stream[start] == 0xFF && stream[start + 1] == 0xD8,
                "a frame starts with an SOI");
        frames.push_back({start, taken});
      }
      if (piece->role != Splitter::Role::part) start = taken;
    }
    require(fed - taken < Splitter::lookahead_bytes, "the splitter always gets further");
  }
  return frames;
}

void check_splitter(View bytes, Random& random) {
  static const Bytes good = jpeg_seeds()[0];
  constexpr std::size_t longest_segment_bytes = 65538;
  const std::size_t limit = random.one_in(2) ? SIZE_MAX : good.size() + random.between(0, 2000);
  const std::size_t chunk_bytes = random.among({1, 2, 3, 5, 64, 777});
  require(split(bytes, limit, 0, 0) == split(bytes, limit, bytes.size(), chunk_bytes),
          "where the stream is cut makes no difference");

  Bytes stream(bytes.size() + longest_segment_bytes + good.size());
  std::ranges::copy(bytes, stream.begin());
  std::ranges::copy(good, stream.end() - std::ssize(good));
  const std::vector<Found> frames = split(stream, limit, 0, 0);
  require(!frames.empty() && frames.back() == Found{stream.size() - good.size(), stream.size()},
          "a good frame is found, at most one segment's length later");
}

}  // namespace

const Target headers_target{"headers", jpeg_seeds, check_headers, 3000};
const Target splitter_target{"splitter", stream_seeds, check_splitter, 500};

}  // namespace gpujpeg::fuzz
