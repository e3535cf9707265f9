#include "codec/gpu/staging.hpp"

#include "cuda/portable/surface.hpp"

namespace gpujpeg::gpu {
namespace {

PlaneSize size_of(const Image& image, int plane) {
  return plane_size(image.format, image.width, image.height, plane);
}

// Whether one copy can take all planes: they follow each other, and not merely because separate
// CUDA allocations happen to.
bool is_one_run(const Image& image) {
  const Image packed = packed_image(image.format, image.width, image.height, nullptr);
  auto next = reinterpret_cast<std::uintptr_t>(image.planes[0].data);
  for (int index = 0; index < format_info(image.format).plane_count; ++index) {
    const Plane& plane = image.planes[index];
    if (reinterpret_cast<std::uintptr_t>(plane.data) != next ||
        plane.stride_bytes != packed.planes[index].stride_bytes) {
      return false;
    }
    next += plane.stride_bytes * size_of(image, index).rows;
  }
  const std::size_t bytes = packed_size(image.format, image.width, image.height);
  const std::size_t allocated = cuda::allocated_bytes_from(image.planes[0].data);
  return allocated >= bytes ||
         (allocated == 0 && cuda::allocated_bytes_from(image.planes[0].data + bytes - 1) == 0);
}

}  // namespace

Image on_device(const Image& image, Carver& device) {
  if (image.memory == Memory::device) return image;
  Image twin = image;
  twin.memory = Memory::device;
  const std::span planes(twin.planes.data(), format_info(image.format).plane_count);
  std::array<std::size_t, max_planes + 1> starts{};
  for (int index = 0; Plane & plane : planes) {
    const PlaneSize size = size_of(image, index);
    plane.stride_bytes = cuda::round_up<std::size_t>(size.row_bytes, 16);
    starts[index + 1] = starts[index] + plane.stride_bytes * size.rows;
    ++index;
  }
  std::uint8_t* const all = device.take(starts[planes.size()]);  // So that one copy may do.
  for (int index = 0; Plane & plane : planes)
    plane.data = all != nullptr ? all + starts[index++] : nullptr;
  return twin;
}

bool is_pinned(const Image& image) {
  if (image.memory != Memory::host) return false;
  for (int index = 0; index < format_info(image.format).plane_count; ++index) {
    const PlaneSize size = size_of(image, index);
    const Plane& plane = image.planes[index];
    if (!is_pinned(std::span(plane.data, plane.stride_bytes * (size.rows - 1) + size.row_bytes)))
      return false;
  }
  return true;
}

void copy_pixels(const Image& to, const Image& from, cuda::Stream stream) {
  if (to.planes[0].data == from.planes[0].data) return;
  if (format_info(to.format).plane_count > 1 && is_one_run(to) && is_one_run(from)) {
    return cuda::copy_async(to.planes[0].data, from.planes[0].data,
                            packed_size(to.format, to.width, to.height), stream);
  }
  for (int index = 0; index < format_info(to.format).plane_count; ++index) {
    const PlaneSize size = size_of(to, index);
    cuda::copy_async({to.planes[index].data, to.planes[index].stride_bytes},
                     {from.planes[index].data, from.planes[index].stride_bytes}, size.row_bytes,
                     size.rows, stream);
  }
}

}  // namespace gpujpeg::gpu
