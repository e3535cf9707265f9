// The cuda backend: turns jobs into the kernels' tasks, and owns the memory that those need.
#pragma once

#include "codec/backend.hpp"
#include "codec/gpu/context.hpp"

namespace gpujpeg::gpu {

std::unique_ptr<detail::EncoderBackend> make_encoder(const Context& context);
std::unique_ptr<detail::DecoderBackend> make_decoder(const Context& context);

}  // namespace gpujpeg::gpu
