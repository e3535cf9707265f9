// What a JPEG's headers say, checked and with its table references resolved.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include "codec/syntax/tables.hpp"
#include "cuda/surface.hpp"
#include "cuda/thread/zigzag.hpp"

namespace gpujpeg::syntax {

struct Size {
  int width;
  int height;

  std::size_t area() const { return static_cast<std::size_t>(width) * height; }
};

struct Component {
  int id = 0;
  Size blocks_per_mcu{1, 1};  ///< The sampling factors.
  QuantTable quant{};
  HuffmanSpec dc{};
  HuffmanSpec ac{};
};

/// A sequential frame with one interleaved scan.
struct Frame {
  int width = 0;
  int height = 0;
  int component_count = 0;
  std::array<Component, 3> component_slots{};
  int restart_interval = 0;  ///< In MCUs; 0 for none.

  std::span<const Component> components() const {
    return std::span(component_slots).first(component_count);
  }

  /// The largest sampling factors.
  Size mcu_blocks() const {
    Size largest{1, 1};
    for (const Component& component : components()) {
      largest.width = std::max(largest.width, component.blocks_per_mcu.width);
      largest.height = std::max(largest.height, component.blocks_per_mcu.height);
    }
    return largest;
  }

  int blocks_per_mcu() const {
    std::size_t blocks = 0;
    for (const Component& component : components()) blocks += component.blocks_per_mcu.area();
    return static_cast<int>(blocks);
  }

  Size mcus() const {
    const Size blocks = mcu_blocks();
    return {cuda::divide_rounding_up(width, blocks.width * cuda::block_side),
            cuda::divide_rounding_up(height, blocks.height * cuda::block_side)};
  }

  cuda::Subsampling subsampling(const Component& component) const {
    const Size largest = mcu_blocks();
    return {largest.width / component.blocks_per_mcu.width,
            largest.height / component.blocks_per_mcu.height};
  }

  Size samples(const Component& component) const {
    const cuda::Subsampling by = subsampling(component);
    return {cuda::divide_rounding_up(width, by.x), cuda::divide_rounding_up(height, by.y)};
  }
};

}  // namespace gpujpeg::syntax
