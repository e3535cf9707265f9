// Refuses a JPEG that would cost far more than its bytes suggest, before anything is allocated.
#pragma once

#include "codec/syntax/parser.hpp"

namespace gpujpeg {

inline constexpr int max_scans = 256;
Error too_many_scans();

/// Fails as syntax::parse() does, and with ErrorKind::over_limit.
Result<syntax::ParsedJpeg> parse_within_limits(syntax::Bytes jpeg, syntax::Reach reach,
                                               std::uint64_t max_pixels = UINT64_MAX);

/// Parses one JPEG after another. Frames of video mostly have the same headers, and comparing those
/// is far quicker than reading them for a CPU that has just woken.
class RecentHeaders {
 public:
  /// As parse_within_limits() for all scans. `parsed` is what the last call left there.
  Status parse(syntax::Bytes jpeg, std::uint64_t max_pixels, syntax::ParsedJpeg& parsed);

 private:
  std::array<std::uint8_t, 1024> bytes_{};
  std::size_t size_ = 0;  // 0 if they did not fit, or more than they went into `parsed`.
};

}  // namespace gpujpeg
