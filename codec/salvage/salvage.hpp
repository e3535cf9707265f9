// Gets what can be got from a damaged JPEG, on the host.
#pragma once

#include "codec/coefficients.hpp"
#include "codec/plan/formats.hpp"
#include "codec/syntax/parser.hpp"

namespace gpujpeg {

struct Salvage {
  Coefficients coefficients;  ///< Lost blocks are zero.
  std::vector<Region> lost;   ///< In pixels, and made of whole MCUs.
};

Result<Salvage> salvage(syntax::Bytes jpeg, const syntax::ParsedJpeg& parsed);

/// How a sequential JPEG's scans suit its Huffman tables.
enum class Fit {
  none,
  loose,  ///< Every block decodes, but bytes are left over.
  exact,
};

Fit fit_of(const syntax::ParsedJpeg& parsed);

}  // namespace gpujpeg
