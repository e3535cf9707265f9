#include "bindings/python/native/arrays.hpp"

#include <algorithm>
#include <array>

namespace gpujpeg::python {
namespace {

struct SampleType {
  const char* name;
  nb::dlpack::dtype dtype;
};

constexpr nb::dlpack::dtype type_of(nb::dlpack::dtype_code code, std::uint8_t bits) {
  return {static_cast<std::uint8_t>(code), bits, 1};
}

// By gjc_sample.
constexpr auto sample_types =
    std::to_array<SampleType>({{"uint8", type_of(nb::dlpack::dtype_code::UInt, 8)},
                               {"float32", type_of(nb::dlpack::dtype_code::Float, 32)},
                               {"float16", type_of(nb::dlpack::dtype_code::Float, 16)},
                               {"bfloat16", type_of(nb::dlpack::dtype_code::Bfloat, 16)}});

std::ptrdiff_t bytes_of(int sample) { return sample_types[sample].dtype.bits / 8; }

}  // namespace

std::vector<std::size_t> sides_of(const Shape& shape) {
  const std::size_t width = shape.width, height = shape.height, channels = shape.channels;
  if (shape.is_planar) return {channels, height, width};
  return {height, width, channels};
}

std::size_t Shape::bytes() const { return bytes_of(sample) * width * height * channels; }

std::string describe(const Shape& shape) {
  std::string text;
  for (const std::size_t side : sides_of(shape))
    text.append(text.empty() ? "" : " x ").append(std::to_string(side));
  return text + " " + sample_types[shape.sample].name;
}

Shape shape_of(const gjc_array& array, bool is_planar) {
  return {array.width, array.height, array.channels, static_cast<gjc_sample>(array.sample),
          is_planar};
}

gjc_array array_at(std::uint8_t* data, const Shape& shape) {
  auto array = sized<gjc_array>();
  array.width = shape.width;
  array.height = shape.height;
  array.channels = shape.channels;
  array.sample = shape.sample;
  array.data = data;
  array.column_bytes = bytes_of(shape.sample) * (shape.is_planar ? 1 : shape.channels);
  array.row_bytes = array.column_bytes * shape.width;
  array.channel_bytes = shape.is_planar ? array.row_bytes * shape.height : bytes_of(shape.sample);
  return array;
}

bool is_packed(const gjc_array& array) {
  return array.sample == GJC_SAMPLE_UINT8 && array.column_bytes == array.channels &&
         (array.channels == 1 || array.channel_bytes == 1) &&
         array.row_bytes >= array.column_bytes * array.width;
}

gjc_image image_of(const gjc_array& packed, gjc_format format, gjc_memory memory) {
  auto image = sized<gjc_image>();
  image.format = format;
  image.width = packed.width;
  image.height = packed.height;
  image.memory = memory;
  image.planes[0] = static_cast<std::uint8_t*>(packed.data);
  image.stride_bytes[0] = packed.row_bytes;
  return image;
}

std::optional<int> gpu_of(const InputArray& array) {
  const int type = array.device_type();
  if (type == nb::device::cpu::value || type == nb::device::cuda_host::value) return std::nullopt;
  if (type != nb::device::cuda::value && type != nb::device::cuda_managed::value)
    refuse("an array is neither on the host nor on a CUDA device");
  return array.device_id();
}

gjc_sample sample_of(const InputArray& array) {
  const auto* const type = std::ranges::find(sample_types, array.dtype(), &SampleType::dtype);
  if (type == sample_types.end()) refuse("an array is not of uint8, float32, float16 or bfloat16");
  return static_cast<gjc_sample>(type - sample_types.begin());
}

std::vector<gjc_array> pictures_in(const InputArray& array, bool is_planar) {
  constexpr std::size_t largest_side = 65535;
  const std::size_t dimensions = array.ndim();
  if (dimensions < 2 || dimensions > 4)
    refuse("an array has " + std::to_string(dimensions) + " dimensions, not 2, 3 or 4");

  auto picture = sized<gjc_array>();
  picture.sample = sample_of(array);
  const auto stride = [&](std::size_t axis) {
    return array.stride(axis) * bytes_of(picture.sample);
  };
  const auto side = [&](std::size_t axis) {
    if (array.shape(axis) < 1 || array.shape(axis) > largest_side)
      refuse("an array has a side of " + std::to_string(array.shape(axis)) + ", not 1 to 65535");
    return static_cast<int>(array.shape(axis));
  };
  const std::size_t rows = dimensions - (is_planar || dimensions == 2 ? 2 : 3);
  const std::size_t channels = is_planar ? rows - 1 : rows + 2;
  picture.height = side(rows);
  picture.row_bytes = stride(rows);
  picture.width = side(rows + 1);
  picture.column_bytes = stride(rows + 1);
  picture.channels = dimensions == 2 ? 1 : side(channels);
  picture.channel_bytes = dimensions == 2 ? 0 : stride(channels);

  std::vector<gjc_array> pictures(dimensions == 4 ? array.shape(0) : 1, picture);
  auto* const data = static_cast<std::uint8_t*>(const_cast<void*>(array.data()));
  for (std::ptrdiff_t index = 0; gjc_array & each : pictures)
    each.data = data + index++ * stride(0);
  return pictures;
}

nb::tuple lend(Block block, std::optional<int> gpu, const std::vector<std::size_t>& sides,
               gjc_sample sample) {
  nb::list python_sides;
  for (const std::size_t side : sides) python_sides.append(side);

  void* const data = block.get();
  const nb::capsule owner(new Block(std::move(block)),
                          [](void* unused) noexcept { delete static_cast<Block*>(unused); });
  const SampleType& type = sample_types[sample];
  const nb::ndarray<nb::array_api> array(
      data, sides.size(), sides.data(), owner, nullptr, type.dtype,
      gpu ? nb::device::cuda::value : nb::device::cpu::value, gpu.value_or(0));
  return nb::make_tuple(array, nb::tuple(python_sides), type.name);
}

}  // namespace gpujpeg::python
