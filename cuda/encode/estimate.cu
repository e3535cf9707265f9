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

// If the tiles do not all fit, most of the room goes to the encoding first, whose bytes then keep
// the bus busy during the estimate.
void launch_estimate_beside(EstimateTask estimate, const EncodeTask& encoding, int multiprocessors,
                            Stream stream) {
  using encode::Encode;
  using encode::Estimate;
  const uint32_t room = multiprocessors * PairKernel<Estimate, Encode>::min_tiles_per_sm;
  const bool is_crowded = Estimate::tiles(estimate) + Encode::tiles(encoding) > room;
  if (is_crowded) estimate.teams = tuning::crowded_estimate_teams;
  launch_pair<Estimate, Encode>(estimate, encoding, is_crowded ? room * 3 / 4 : 0, stream,
                                estimate.tile_threads());
}

}  // namespace gpujpeg::cuda
