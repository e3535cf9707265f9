// Gives the kernels a device twin of a picture that they cannot reach.
#pragma once

#include "codec/gpu/scratch.hpp"
#include "gpujpeg/image.hpp"

namespace gpujpeg::gpu {

class Staging {
 public:
  explicit Staging(const Context& context) : memory_(context, Sizing::steady) {}

  static std::size_t bytes_for(const Image& image);

  /// `image` itself if it is in this context's memory; else an empty picture like it that is.
  Image on_device(const Image& image);

 private:
  Scratch<std::uint8_t> memory_;
};

/// Whether kernels can read the picture where it is, in pinned host memory.
bool is_pinned(const Image& image);

/// Does nothing if the two are the same picture.
void copy_pixels(const Image& to, const Image& from, cuda::Stream stream);

}  // namespace gpujpeg::gpu
