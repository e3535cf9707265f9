// The kernels that resize decoded pictures: one works out the weights, and one makes a pass.
#pragma once

#include "cuda/portable/resize.hpp"
#include "cuda/tile/tasks.hpp"

namespace gpujpeg::cuda {

void preload_resize_kernels();
void launch_weighing(const Tasks<Weights>& tasks, Stream stream);
void launch_resize_pass(const Tasks<ResizePass>& tasks, Stream stream);

}  // namespace gpujpeg::cuda
