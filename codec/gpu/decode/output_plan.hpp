// Where each component's samples go, and what must then be done to them to make the picture.
#pragma once

#include <optional>

#include "codec/gpu/scratch.hpp"
#include "codec/plan/decode_job.hpp"
#include "cuda/decode/convert.hpp"

namespace gpujpeg::gpu {

struct OutputPlan {
  OutputPlan(const detail::DecodeJob& job, Carver& device);

  Image target;  ///< The job's image, or its twin on the device.
  /// By the frame's components, without unwanted last ones. Some may be the target's own planes.
  syntax::UpToFour<cuda::BlockTarget> components;
  std::optional<cuda::ConvertTask> conversion;
  cuda::ConvertKernel kernel{};
};

}  // namespace gpujpeg::gpu
