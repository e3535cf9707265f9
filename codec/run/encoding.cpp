#include "codec/run/encoding.hpp"

namespace gpujpeg::run {

[[gnu::hot]] Status Encoding::plan(const detail::DeviceBackend& backend, Job& job) {
  GPUJPEG_TRY(check_image(image));
  GPUJPEG_TRY(plan_without_planes(job));
  return backend.check_reachable(image);
}

[[gnu::hot]] Status Encoding::plan_without_planes(Job& job) {
  GPUJPEG_TRY(detail::plan_encoding(image, tuning, settings, job));
  job.is_in_batch = is_in_batch;
  if (settings.max_bytes == 0) return success;
  if (!rate) {
    const Result<RateControl> started = RateControl::create(
        job, settings.max_bytes, job.rung, cuda::Rung::of(settings.previous_quality));
    if (!started) return started.error();
    rate = *started;
  }
  job.goal = rate->goal();
  return success;
}

[[gnu::hot]] Result<bool> Encoding::take_outcome(const detail::DeviceBackend& /*backend*/,
                                                 Job& job) {
  // The job lets go of the JPEG either way, so that the next try can have its memory.
  Result<detail::EncodeOutput> output = std::move(job.outcome);
  if (!output) return output.error();
  if (rate) {
    if (Result<bool> accepted = rate->accepts(*output); !accepted || !*accepted) return accepted;
  }
  jpeg = std::move(output->jpeg);
  quality = rate ? output->choice.rung.quality() : settings.quality;
  return true;
}

bool would_repeat(const std::optional<RateControl>& rate, double previous_quality) {
  return previous_quality >= 0 && previous_quality <= 100 &&
         (!rate || rate->would_repeat(cuda::Rung::of(previous_quality)));
}

}  // namespace gpujpeg::run
