#include "gpujpeg/resize.hpp"

#include "codec/backend.hpp"
#include "codec/failure.hpp"
#include "codec/plan/resize_plan.hpp"

namespace gpujpeg {

Status resize(const Device& device, std::span<const Resizing> items, CudaStream stream) {
  const auto& backend = detail::backend_of(device);
  return guarded(backend, "device", [&]() -> Status {
    for (std::size_t index = 0; index < items.size(); ++index) {
      if (const Status checked = detail::check_resizing(items[index]); !checked)
        return misuse("item ", index, ": ", checked.error().message);
    }
    return backend->resize(items, stream);
  });
}

}  // namespace gpujpeg
