// The tables behind each tuning.
#pragma once

#include <array>

#include "cuda/portable/ladder.hpp"
#include "cuda/portable/prune.hpp"
#include "gpujpeg/encoder.hpp"

namespace gpujpeg::detail {

/// For a picture whose chroma has the first subsampling, and is stored with the second.
const cuda::Ladder& ladder_for(Tuning tuning, cuda::Subsampling given, cuda::Subsampling stored);

/// Under the standard Huffman tables, for luma and chroma.
const std::array<cuda::SymbolCosts, 2>& standard_costs();

}  // namespace gpujpeg::detail
