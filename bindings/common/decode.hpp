// Decodes a batch, and then resizes and rearranges the pictures that need it.
#pragma once

#include <array>

#include "bindings/common/codec.hpp"
#include "bindings/common/shape.hpp"

namespace gpujpeg::bindings {

/// Left, top, right and bottom, as Pillow has them.
using Box = std::array<int, 4>;

struct DecodeRequest {
  std::span<const std::uint8_t> jpeg;
  std::optional<Box> region;  ///< In the picture after it has been scaled and turned upright.
  bool flips;
};

struct DecodeOptions {
  std::optional<gjc_format> format;  ///< With none, each JPEG's own channels.
  bool is_planar;
  int scale;
  std::optional<std::array<int, 2>> size;
  gjc_sample sample;
  std::array<float, 4> mean;
  std::array<float, 4> deviation;
  bool is_upright;
  bool is_horizontal_first;
  bool conceals;
  std::uint64_t max_pixels;
  bool stacks;  ///< The good pictures are one array. That takes a size and a format.
};

struct Decoded {
  struct Array {
    Block block;
    std::vector<std::size_t> sides;
  };

  std::vector<Array> arrays;  ///< Of the good pictures, unless the caller gave its own.
  std::vector<ItemFailure> failures;
};

/// `targets` is empty, or has an array in the codec's memory for each request. They are
/// written after the work that is on `stream`, and all is done when this returns.
Decoded decode(const Codec& codec, std::span<const DecodeRequest> requests,
               const DecodeOptions& options, std::span<const gjc_array> targets,
               CUstream_st* stream);

}  // namespace gpujpeg::bindings
