#include "gpujpeg/device.hpp"

#include "codec/backend.hpp"
#include "codec/failure.hpp"

namespace gpujpeg {

Result<std::vector<GpuInfo>> list_gpus() {
  return guarded([] { return detail::list_cuda_devices(); });
}

Device::Device(std::shared_ptr<detail::DeviceBackend> backend) : backend_(std::move(backend)) {}

const std::shared_ptr<detail::DeviceBackend>& detail::backend_of(const Device& device) {
  return device.backend_;
}

Device Device::cpu() { return Device(detail::cpu_device()); }

Result<Device> Device::open(int cuda_device_id) {
  return guarded([&]() -> Result<Device> {
    const auto backend = detail::open_cuda_device(cuda_device_id);
    if (!backend) return backend.error();
    return Device(*backend);
  });
}

Result<Device> Device::adopt(CudaContext context, std::shared_ptr<void> owner) {
  return guarded([&]() -> Result<Device> {
    if (context == nullptr) return misuse("the CUDA context is null");
    const auto backend = detail::adopt_cuda_context(context, std::move(owner));
    if (!backend) return backend.error();
    return Device(*backend);
  });
}

Backend Device::backend() const { return backend_ ? backend_->backend() : Backend::cpu; }

std::string Device::name() const {
  Result<std::string> name =
      guarded(backend_, "device", [&]() -> Result<std::string> { return backend_->name(); });
  return name ? *std::move(name) : std::string();
}

Result<Buffer> Device::allocate(Memory memory, std::size_t bytes) const {
  return guarded(backend_, "device", [&]() -> Result<Buffer> {
    GPUJPEG_TRY(check_memory(memory));
    return backend_->allocate(memory, bytes);
  });
}

Status Device::copy(void* destination, const void* source, std::size_t bytes) const {
  return guarded(backend_, "device", [&]() -> Status {
    if (bytes == 0) return success;
    if (destination == nullptr || source == nullptr)
      return misuse("the copy's ", source == nullptr ? "source" : "destination", " is null");
    if (bytes > PTRDIFF_MAX) return misuse("no memory holds the ", bytes, " bytes to copy");
    backend_->copy(destination, source, bytes);
    return success;
  });
}

}  // namespace gpujpeg
