// What gjc_resize() does, for the project's own C++ programs. codec.h describes it.
#pragma once

#include <array>
#include <span>

#include "gpujpeg/codec.h"
#include "gpujpeg/device.hpp"
#include "gpujpeg/metadata.hpp"

namespace gpujpeg {

struct Resizing {
  gjc_array from;
  gjc_array to;
  Orientation orientation = Orientation::upright;
  bool is_horizontal_first = false;
  std::array<float, 4> mean{};
  std::array<float, 4> deviation{1, 1, 1, 1};
};

/// It waits until all are done.
Status resize(const Device& device, std::span<const Resizing> items, CudaStream stream = nullptr);

/// Whether turning a picture upright swaps its width and height.
constexpr bool swaps_sides(Orientation orientation) {
  return orientation >= Orientation::transpose;
}

}  // namespace gpujpeg
