#include "gpujpeg/device.hpp"

#include "codec/backend.hpp"
#include "codec/failure.hpp"

namespace gpujpeg {

Result<std::vector<GpuInfo>> list_gpus() {
  return guarded([] { return detail::list_cuda_devices(); });
}

Device::Device(std::shared_ptr<detail::DeviceBackend> backend) : backend_(std::move(backend)) {}

Device Device::cpu() { return Device(detail::make_cpu_device()); }

Result<Device> Device::open(int cuda_device_id) {
  return guarded([&] { return Device(detail::open_cuda_device(cuda_device_id)); });
}

Result<Device> Device::adopt(CudaContext context, std::shared_ptr<void> owner) {
  return guarded([&] { return Device(detail::adopt_cuda_context(context, std::move(owner))); });
}

Backend Device::backend() const { return backend_->backend(); }

std::string Device::name() const { return backend_->name(); }

Result<Buffer> Device::allocate(Memory memory, std::size_t bytes) const {
  return guarded([&] { return backend_->allocate(memory, bytes); });
}

Status Device::copy(void* destination, const void* source, std::size_t bytes) const {
  return guarded([&] { backend_->copy(destination, source, bytes); });
}

}  // namespace gpujpeg
