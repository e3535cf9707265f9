#include "placement.hpp"

#include <algorithm>
#include <utility>

#include "host_memory.hpp"
#include "messages.hpp"

namespace gpujpeg::plugin {
namespace {

Result<Placement> place_on_gpu(GstElement* element, int device_id) {
  auto shared = SharedCudaContext::obtain(element, device_id);
  // With no context to share, the codec either opens the GPU by itself or says what is wrong.
  const Result<Device> device = shared ? shared->adopt() : Device::open(std::max(device_id, 0));
  if (!device) return device.error();
  Owned<GstAllocator> pinned = new_pinned_allocator(*device);
  return Placement{*device, std::move(shared), std::move(pinned)};
}

}  // namespace

Result<Placement> choose_placement(GstElement* element, const PlacementSettings& settings) {
  if (settings.backend != BackendChoice::cpu) {
    Result<Placement> gpu = place_on_gpu(element, settings.cuda_device_id);
    if (gpu || settings.backend == BackendChoice::cuda) return gpu;
    GST_ELEMENT_WARNING(element, RESOURCE, NOT_FOUND,
                        ("No usable GPU, so running on the CPU: %s", gpu.error().message.c_str()),
                        ("Set backend=cpu to choose this, or backend=cuda to make it an error."));
  }
  return Placement{Device::cpu()};
}

}  // namespace gpujpeg::plugin
