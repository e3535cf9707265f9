#include "codec/gpu/staging.hpp"

#include "cuda/surface.hpp"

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

Image Staging::on_device(const Image& image) {
  if (image.memory == Memory::device) return image;
  Image twin = image;
  twin.memory = Memory::device;
  const int planes = format_info(image.format).plane_count;
  std::array<std::size_t, max_planes + 1> offsets{};
  for (int index = 0; index < planes; ++index) {
    const PlaneSize size = size_of(image, index);
    twin.planes[index].stride_bytes = cuda::round_up<std::size_t>(size.row_bytes, 16);
    offsets[index + 1] = offsets[index] + twin.planes[index].stride_bytes * size.rows;
  }
  std::uint8_t* base = memory_.reserve(offsets[planes]);
  for (int index = 0; index < planes; ++index) twin.planes[index].data = base + offsets[index];
  return twin;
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
