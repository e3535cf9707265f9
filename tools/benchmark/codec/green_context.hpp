// Makes a large GPU stand in for a small one.
#pragma once

#include "gpujpeg/device.hpp"

namespace gpujpeg::benchmark {

/// The first GPU, with that many of its multiprocessors. CUDA may round the number up.
Device open_part_of_gpu(int multiprocessors);

}  // namespace gpujpeg::benchmark
