#include "codec/limits.hpp"

#include "codec/failure.hpp"

namespace gpujpeg {
namespace {

// Bit offsets into a scan take 32 bits, with room to spare for reading ahead.
static_assert(max_jpeg_bytes < std::size_t{1} << 29);

// Past this size, a JPEG must have enough bytes for the picture that it claims, so that a few of
// them cannot cost gigabytes. Below it, even the start of a frame is worth concealing.
constexpr std::size_t trusted_pixels = std::size_t{4096} * 2304;
constexpr std::size_t max_arithmetic_pixels = std::size_t{16384} * 8704;

}  // namespace

syntax::ParsedJpeg parse_within_limits(syntax::Bytes jpeg, syntax::Reach reach,
                                       std::uint64_t max_pixels) {
  if (jpeg.size() > max_jpeg_bytes) {
    fail(ErrorKind::over_limit, "the JPEG has ", jpeg.size(), " bytes; the limit is ",
         max_jpeg_bytes);
  }
  syntax::ParsedJpeg parsed = syntax::parse(jpeg, reach);
  const syntax::Size size = parsed.frame.size;
  if (size.area() > max_pixels) {
    fail(ErrorKind::over_limit, "the JPEG is ", size.width, "x", size.height,
         ", which is over the limit (max-pixels) of ", max_pixels, " pixels");
  }
  if (size.area() <= trusted_pixels) return parsed;

  // Huffman coding takes a bit or two for even an empty block. Arithmetic coding need not.
  if (parsed.coding == Coding::arithmetic) {
    if (size.area() <= max_arithmetic_pixels) return parsed;
    fail(ErrorKind::over_limit, "the JPEG is ", size.width, "x", size.height,
         "; the limit for arithmetic coding is ", max_arithmetic_pixels, " pixels");
  }
  const std::size_t block_bits = parsed.coding == Coding::sequential ? 2 : 1;
  std::size_t blocks = 0;
  for (int index = 0; index < parsed.frame.components.size(); ++index)
    blocks += parsed.frame.blocks(index).area();
  if (8 * jpeg.size() < block_bits * blocks) {
    fail(ErrorKind::truncated, "the JPEG is cut short: ", jpeg.size(), " bytes cannot hold ",
         size.width, "x", size.height, " pixels");
  }
  return parsed;
}

}  // namespace gpujpeg
