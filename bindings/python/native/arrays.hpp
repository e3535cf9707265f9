// Between DLPack's arrays and the C API's.
#pragma once

#include <nanobind/ndarray.h>

#include <optional>

#include "bindings/python/native/memory.hpp"

namespace gpujpeg::python {

namespace nb = nanobind;

using InputArray = nb::ndarray<nb::ro>;
using OutputArray = nb::ndarray<>;

/// The channels come first if the layout is planar, and otherwise last.
struct Shape {
  int width;
  int height;
  int channels;
  gjc_sample sample;
  bool is_planar;

  std::size_t bytes() const;
  bool operator==(const Shape&) const = default;
};

std::vector<std::size_t> sides_of(const Shape& shape);
std::string describe(const Shape& shape);
Shape shape_of(const gjc_array& array, bool is_planar);

/// One with no gaps.
gjc_array array_at(std::uint8_t* data, const Shape& shape);

/// Whether the codec can work on it as it is.
bool is_packed(const gjc_array& array);
gjc_image image_of(const gjc_array& packed, gjc_format format, gjc_memory memory);

/// None for the host's memory.
std::optional<int> gpu_of(const InputArray& array);
gjc_sample sample_of(const InputArray& array);

/// One for each picture of an array with two, three or four dimensions.
std::vector<gjc_array> pictures_in(const InputArray& array, bool is_planar);

/// The object with __dlpack__(), the shape and the name of the type.
nb::tuple lend(Block block, std::optional<int> gpu, const std::vector<std::size_t>& sides,
               gjc_sample sample);

}  // namespace gpujpeg::python
