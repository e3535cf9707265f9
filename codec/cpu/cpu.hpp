// The cpu backend: libjpeg-turbo, and the kernels' own arithmetic for what it lacks.
// It does a frame's work in collect().
#pragma once

#include "codec/backend.hpp"

namespace gpujpeg::cpu {

std::unique_ptr<detail::EncoderBackend> make_encoder();
std::unique_ptr<detail::DecoderBackend> make_decoder();

}  // namespace gpujpeg::cpu
