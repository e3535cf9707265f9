// The last decoding kernel, for any output but the JPEG's own planes: resamples, converts, packs.
#pragma once

#include "cuda/platform/runtime.hpp"
#include "cuda/surface.hpp"
#include "cuda/thread/color.hpp"
#include "cuda/thread/resample.hpp"

namespace gpujpeg::cuda {

struct ConvertTask {
  struct Source {
    /// With no data it is neutral chroma. Rows are aligned and padded to 16 bytes.
    SamplePlane plane;
    Resampling resampling;  ///< To the resolution of the target's channel.
  };

  Source sources[3];
  ColorTransform color;
  Surface target;
};

void preload_convert_kernel();
void launch_convert(const ConvertTask& task, Stream stream);

}  // namespace gpujpeg::cuda
