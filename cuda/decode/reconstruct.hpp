// Entropy decoding's second half: a thread decodes each listed block and turns it into samples.
#pragma once

#include "cuda/decode/scan.hpp"
#include "cuda/thread/resample.hpp"

namespace gpujpeg::cuda {

struct ReconstructTask {
  struct Component {
    SamplePlane plane;
    Subsampling mcu_blocks;  ///< Its sampling factors.
    int first_in_mcu;        ///< The place of its first block within an MCU.
    int pair;
    uint16_t quant[block_size];  ///< In zigzag order.
  };

  Component components[max_components];
  int component_count;  ///< Those that the output needs.
  uint32_t mcus_across;
};

void preload_reconstruct_kernel();
void launch_reconstruct(const ScanTask& scan, const ReconstructTask& task, Stream stream);

}  // namespace gpujpeg::cuda
