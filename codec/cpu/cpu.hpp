// The cpu backend: libjpeg-turbo, and the kernels' own arithmetic for what it lacks.
// It does a frame's work in collect().
#pragma once

#include "codec/backend.hpp"

namespace gpujpeg::cpu {

Buffer allocate(std::size_t bytes);
std::unique_ptr<detail::EncoderBackend> make_encoder();
std::unique_ptr<detail::DecoderBackend> make_decoder();

/// Between two pictures of one size and format, in host memory.
void copy_regions(const Image& to, const Image& from, std::span<const Region> regions);

}  // namespace gpujpeg::cpu
