// Reads a JPEG's headers.
#pragma once

#include <optional>

#include "codec/syntax/color_hints.hpp"
#include "gpujpeg/probe.hpp"

namespace gpujpeg::syntax {

struct ParsedJpeg {
  Frame frame;
  ComponentMeaning meaning;
  std::optional<Header> header;
  Coding coding = Coding::sequential;

  /// Unless the coding is sequential, there is just the first, without its tables.
  UpToFour<Scan> scans;
  std::optional<Error> later_fault;  ///< What kept a scan after the first from being found.

  /// Whether the first scan has every component.
  bool has_one_scan() const { return scans[0].members.size() == frame.components.size(); }
};

enum class Reach { first_scan, all_scans };

/// Fails with ErrorKind::corrupt, truncated or unsupported. Entropy-coded data is looked at only
/// to find a later scan.
Result<ParsedJpeg> parse(Bytes jpeg, Reach reach);

}  // namespace gpujpeg::syntax
