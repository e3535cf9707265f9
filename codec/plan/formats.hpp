// From the caller's images to the kernels' surfaces.
#pragma once

#include <optional>

#include "cuda/portable/surface.hpp"
#include "gpujpeg/image.hpp"
#include "gpujpeg/result.hpp"

namespace gpujpeg {

/// These fail with invalid_argument. Only the last looks at the planes.
Status check_memory(Memory memory);
Status check_description(const Image& image);
Status check_image(const Image& image);

/// The format must be decodable, and the region lie within the image and start on a whole sample.
Image part_of(const Image& image, const Region& region);

/// Between two pictures of one size and format.
void copy_on_host(const Image& to, const Image& from, std::span<const Region> regions);

int sample_bits(PixelFormat format);

/// How many pixels share a chroma sample. None if there is no such sampling.
std::optional<cuda::Subsampling> chroma_of(Sampling sampling);
std::optional<Sampling> sampling_with(cuda::Subsampling chroma);

cuda::Surface surface_of(const Image& image);

}  // namespace gpujpeg
