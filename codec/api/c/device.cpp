// The C API's devices, memory and pictures.
#include "codec/api/c/boundary.hpp"
#include "codec/backend.hpp"
#include "codec/plan/formats.hpp"

using namespace gpujpeg;
using namespace gpujpeg::api;

namespace {

template <typename Handle, typename Value>
Result<Handle*> handle_for(Result<Value> value) {
  if (!value) return value.error();
  return new Handle{*std::move(value)};
}

}  // namespace

gjc_status gjc_device_open(int cuda_device_id, gjc_device** device) {
  return c_create(device, [&] { return handle_for<gjc_device>(Device::open(cuda_device_id)); });
}

gjc_status gjc_device_adopt(CUctx_st* context, gjc_device** device) {
  return c_create(device, [&] { return handle_for<gjc_device>(Device::adopt(context)); });
}

gjc_status gjc_device_cpu(gjc_device** device) {
  return c_create(device, [] { return new gjc_device{Device::cpu()}; });
}

void gjc_device_release(gjc_device* device) { delete device; }

gjc_status gjc_allocate(const gjc_device* device, int32_t memory, size_t bytes,
                        gjc_buffer** buffer) {
  return c_create(buffer, [&]() -> Result<gjc_buffer*> {
    GPUJPEG_TRY(check_given(device, "device"));
    return handle_for<gjc_buffer>(device->device.allocate(static_cast<Memory>(memory), bytes));
  });
}

uint8_t* gjc_buffer_data(const gjc_buffer* buffer) {
  return buffer != nullptr ? buffer->buffer.data() : nullptr;
}

size_t gjc_buffer_bytes(const gjc_buffer* buffer) {
  return buffer != nullptr ? buffer->buffer.size() : 0;
}

void gjc_buffer_release(gjc_buffer* buffer) { delete buffer; }

gjc_status gjc_copy(const gjc_device* device, void* destination, const void* source, size_t bytes) {
  return c_call([&]() -> Status {
    GPUJPEG_TRY(check_given(device, "device"));
    return device->device.copy(destination, source, bytes);
  });
}

gjc_status gjc_device_wait(const gjc_device* device) {
  return c_call([&]() -> Status {
    GPUJPEG_TRY(check_given(device, "device"));
    detail::backend_of(device->device)->wait_until_idle();
    return success;
  });
}

size_t gjc_image_pack(gjc_image* image, uint8_t* data) {
  size_t bytes = 0;
  c_call([&]() -> Status {
    const Result<Image> given = read_image(image);
    if (!given) return given.error();
    GPUJPEG_TRY(check_description(*given));
    gjc_image c = *read_struct<gjc_image>(image, "gjc_image");
    const Image packed = packed_image(given->format, given->width, given->height, data);
    for (int index = 0; index < max_planes; ++index) {
      c.planes[index] = packed.planes[index].data;
      c.stride_bytes[index] = packed.planes[index].stride_bytes;
    }
    bytes = packed_size(given->format, given->width, given->height);
    return write_struct(c, image, "gjc_image");
  });
  return bytes;
}
