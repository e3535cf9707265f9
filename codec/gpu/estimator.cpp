#include "codec/gpu/estimator.hpp"

namespace gpujpeg::gpu {

Estimator::Estimator(const Context& context) : state_(context, Sizing::steady), choice_(context) {}

void Estimator::prepare(cuda::Stream stream) {
  if (!is_cleared_) cuda::clear_async(state_.reserve(1), sizeof(cuda::EstimateState), stream);
  is_cleared_ = true;
}

const cuda::Quantizers* Estimator::start(const cuda::McuSource& mcus, const cuda::RateGoal& goal,
                                         cuda::Stream stream) {
  prepare(stream);
  cuda::EstimateState* const state = state_.reserve(1);
  cuda::launch_estimate({mcus, goal, state, choice_.get()}, stream);
  return &state->chosen;
}

}  // namespace gpujpeg::gpu
