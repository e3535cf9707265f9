#include "codec/gpu/resizer.hpp"

#include "codec/failure.hpp"
#include "codec/plan/resize_plan.hpp"
#include "cuda/resize/resize.hpp"

namespace gpujpeg::gpu {

Status Resizer::resize(std::span<const Resizing> items, CudaStream stream) {
  const Context::Scope scope(context_);
  for (std::size_t index = 0; index < items.size(); ++index) {
    for (const void* data : {items[index].from.data, items[index].to.data}) {
      if (cuda::allocated_bytes_from(data) == 0)
        return misuse("item ", index, ": an array is neither on the GPU nor pinned");
    }
  }
  constexpr std::size_t slice = cuda::max_tasks / 2;  // Each item may have two lines of weights.
  for (std::size_t first = 0; first < items.size(); first += slice)
    resize_slice(items.subspan(first, std::min(slice, items.size() - first)), stream);
  return success;
}

void Resizer::resize_slice(std::span<const Resizing> items, CudaStream stream) {
  Carver carver = memory_.carver();
  const auto take = [&](std::size_t bytes) { return carver.take(bytes); };
  detail::ResizePlan plan(items, take);
  if (memory_.reserve(carver.size(), carver.size() / 4)) {
    carver = memory_.carver();
    plan = {items, take};
  }
  queue_.run({stream}, [&](cuda::Stream on) {
    const auto [weights, first_passes, last_passes] =
        tasks_.upload(on, plan.weights, plan.first_passes, plan.last_passes);
    cuda::launch_weighing(weights, on);
    cuda::launch_resize_pass(first_passes, on);
    cuda::launch_resize_pass(last_passes, on);
  });
}

}  // namespace gpujpeg::gpu
