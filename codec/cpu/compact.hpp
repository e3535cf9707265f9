// The compact tuning's levels, which libjpeg cannot work out and only codes.
#pragma once

#include "codec/cpu/planes.hpp"
#include "codec/libjpeg/session.hpp"
#include "cuda/portable/quantize.hpp"

namespace gpujpeg::cpu {

/// Quantises the first rows of blocks of one component of a strip. The rows must hold zeros.
void quantize_blocks(const cuda::SamplePlane& samples, syntax::Size blocks,
                     const cuda::Quantizers& quantizers, int table, JBLOCKARRAY rows);

}  // namespace gpujpeg::cpu
