// A chart of known colours, made and judged without the code under test.
#pragma once

#include "shell.hpp"

namespace gpujpeg::test {

inline constexpr int chart_width = 256;
inline constexpr int chart_height = 128;
inline constexpr std::size_t chart_bytes = chart_width * chart_height * 3;
inline const std::string chart_size =
    std::to_string(chart_width) + "x" + std::to_string(chart_height);

/// Six frames, at ten a second, by FFmpeg. `options` and the name's extension choose the kind.
void write_chart(const std::string& name, const std::string& options = "");

/// Packed RGB.
Bytes rgb_chart();

/// Planar, in the limited range, with the matrix that these luma weights define.
/// Chroma has half the width, and half the height too if `is_420`.
Bytes yuv_chart(double red_weight, double blue_weight, bool is_420);

/// The largest error, in levels, in the middle of any patch of any of these packed RGB frames.
int chart_error(const Bytes& frames);

}  // namespace gpujpeg::test
