// The host's side of rate control's kernel.
#pragma once

#include "codec/gpu/scratch.hpp"
#include "cuda/encode/estimate.hpp"

namespace gpujpeg::gpu {

class Estimator {
 public:
  explicit Estimator(const Context& context);

  void prepare(cuda::Stream stream);

  /// Queues the choice of a rung, and returns where on the device its quantisers will be.
  const cuda::Quantizers* start(const cuda::McuSource& mcus, const cuda::RateGoal& goal,
                                cuda::Stream stream);

  /// Once that has finished.
  cuda::RateChoice choice() const { return *choice_; }

 private:
  Scratch<cuda::EstimateState> state_;
  Pinned<cuda::RateChoice> choice_;
  bool is_cleared_ = false;
};

}  // namespace gpujpeg::gpu
