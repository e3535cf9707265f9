// The encoder's Huffman tables in the kernels' form: the standard ones, or those fitted to a scan.
#pragma once

#include <array>

#include "codec/syntax/frame.hpp"
#include "cuda/portable/prune.hpp"

namespace gpujpeg::gpu {

using CodeTables = std::array<cuda::CodeTable, 2>;  ///< Luma's and chroma's.

struct StandardTables {
  CodeTables codes;
  std::array<cuda::SymbolCosts, 2> costs;
};

const StandardTables& standard_tables();

/// `tables` holds how often each symbol occurs. This gives the scan the best codes for that, and
/// puts those in its place.
void fit_code_tables(const syntax::Frame& frame, syntax::Scan& scan, CodeTables& tables);

}  // namespace gpujpeg::gpu
