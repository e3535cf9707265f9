// A chart of known colours, made and judged without the code under test.
#pragma once

#include "shell.hpp"

namespace gpujpeg::test {

inline constexpr int chart_width = 256;
inline constexpr int chart_height = 128;

/// Packed RGB.
Bytes rgb_chart();

/// Planar, in the limited range, with the matrix that these luma weights define.
/// Chroma has half the width, and half the height too if `is_420`.
Bytes yuv_chart(double red_weight, double blue_weight, bool is_420);

/// The largest error, in levels, in the middle of any patch of any of these packed RGB frames.
int chart_error(const Bytes& frames);

}  // namespace gpujpeg::test
