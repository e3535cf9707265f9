// Moves samples about on the CPU, for the layouts that the codec does not take.
#pragma once

#include <cstdint>

#include "tools/console/layout.hpp"

namespace gpujpeg::console {

/// Between a layout and its codec_layout(), either way. Alpha that `from` lacks is opaque.
void repack(const Layout& from, const std::uint8_t* source, const Layout& to,
            std::uint8_t* destination);

void copy_channel(const Channel& from, const std::uint8_t* source, const Channel& to,
                  std::uint8_t* destination);

/// Top to bottom.
void flip(const Layout& layout, std::uint8_t* samples);

}  // namespace gpujpeg::console
