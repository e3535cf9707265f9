#include "cuda/encode/estimate.cuh"

#include "cuda/encode/encode.cuh"

namespace gpujpeg::cuda {

void preload_estimate_kernel() {
  preload_stage<encode::Estimate>();
  preload<PairKernel<encode::Estimate, encode::Encode>>();
}

void launch_estimate(const Tasks<EstimateTask>& tasks, Stream stream) {
  if (tasks.on_host.empty()) return;
  launch_stage<encode::Estimate>(tasks, stream, tasks.on_host[0].tile_threads());
}

void launch_estimate_beside(const EstimateTask& estimate, const EncodeTask& encoding,
                            Stream stream) {
  launch_pair<encode::Estimate, encode::Encode>(estimate, encoding, stream,
                                                estimate.tile_threads());
}

}  // namespace gpujpeg::cuda
