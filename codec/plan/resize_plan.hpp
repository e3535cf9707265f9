// Turns requests to resize into the tasks that both backends work through.
#pragma once

#include <functional>
#include <vector>

#include "cuda/portable/resize.hpp"
#include "gpujpeg/resize.hpp"

namespace gpujpeg::detail {

/// Fails with invalid_argument. The samples are not looked at.
Status check_resizing(const Resizing& item);

/// Each list needs the one before it to be done.
struct ResizePlan {
  std::vector<cuda::Weights> weights;
  std::vector<cuda::ResizePass> first_passes;  ///< Of the pictures that change in both directions.
  std::vector<cuda::ResizePass> last_passes;

  /// take(bytes) gives working memory that is aligned for any type.
  ResizePlan(std::span<const Resizing> items,
             const std::function<std::uint8_t*(std::size_t)>& take);
};

}  // namespace gpujpeg::detail
