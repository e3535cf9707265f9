// Gives the kernels a device twin of a picture that they cannot reach.
#pragma once

#include "codec/gpu/scratch.hpp"
#include "codec/plan/formats.hpp"

namespace gpujpeg::gpu {

/// `image` itself if it is in this context's memory; else an empty picture like it that is.
Image on_device(const Image& image, Carver& device);

/// Whether kernels can read the picture where it is, in pinned host memory.
bool is_pinned(const Image& image);

/// Does nothing if the two are the same picture.
void copy_pixels(const Image& to, const Image& from, cuda::Stream stream);

}  // namespace gpujpeg::gpu
