// gpujpeg._native: reads Python's objects, and lets go of the GIL while the codec works.
#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <deque>

#include "bindings/common/decode.hpp"
#include "bindings/python/native/arrays.hpp"
#include "bindings/python/native/encode.hpp"
#include "bindings/python/native/gil.hpp"
#include "bindings/python/native/parallel_copy.hpp"
#include "gpujpeg/probe.hpp"

namespace gpujpeg::bindings {
namespace {

// Keeps an object's bytes where they are, whatever other threads do with it.
class HeldBytes {
 public:
  explicit HeldBytes(nb::handle object) {
    if (PyObject_GetBuffer(object.ptr(), &view_, PyBUF_SIMPLE) != 0) throw nb::python_error();
  }
  HeldBytes(const HeldBytes&) = delete;
  HeldBytes& operator=(const HeldBytes&) = delete;
  ~HeldBytes() { PyBuffer_Release(&view_); }

  std::span<const std::uint8_t> bytes() const {
    return {static_cast<const std::uint8_t*>(view_.buf), static_cast<std::size_t>(view_.len)};
  }

 private:
  Py_buffer view_{};
};

// Python code may hand the GIL to another thread at any point, so this call may wait for it too.
nb::object call(const nb::callable& function, const nb::tuple& arguments) {
  PyObject* const result =
      sleeping_at_exit([&] { return PyObject_CallObject(function.ptr(), arguments.ptr()); });
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

std::string device_name(std::optional<int> gpu) {
  return gpu ? "cuda:" + std::to_string(*gpu) : "cpu";
}

nb::tuple probe(nb::handle jpeg) {
  const HeldBytes held(jpeg);
  auto options = sized<gjc_decode_options>();
  options.max_pixels = UINT64_MAX;
  auto info = sized<gjc_info>();
  check(gjc_probe(held.bytes().data(), held.bytes().size(), &options, &info));
  return nb::make_tuple(info.width, info.height, info.components, info.format, info.coding,
                        info.orientation);
}

// A batch's requests, with their JPEGs held in place.
struct HeldRequests {
  HeldRequests(const nb::list& jpegs, const std::vector<std::optional<Box>>& regions,
               const std::vector<bool>& flips) {
    for (const nb::handle jpeg : jpegs) {
      const std::size_t at = all.size();
      all.push_back({held.emplace_back(jpeg).bytes(), regions.at(at), flips.at(at)});
    }
  }

  std::deque<HeldBytes> held;
  std::vector<DecodeRequest> all;
};

// Returns what wrap() has made of each good array, and the failures.
nb::tuple decode_new(const Codec& codec, const nb::list& jpegs,
                     const std::vector<std::optional<Box>>& regions, const std::vector<bool>& flips,
                     const DecodeOptions& options, const nb::callable& wrap) {
  const HeldRequests requests(jpegs, regions, flips);
  std::vector<std::pair<std::optional<std::size_t>, nb::object>> wrapped;
  PyThreadState* const thread = PyThreadState_Get();
  const TakeArrays take = [&](std::vector<NewArray> arrays) {
    const RetakenGil retaken(thread);
    for (NewArray& array : arrays) {
      const nb::tuple lent = lend(std::move(array.block), codec.gpu, array.sides, options.sample);
      wrapped.emplace_back(array.request, call(wrap, lent));
    }
  };
  const auto failures = without_gil([&] { return decode(codec, requests.all, options, take); });
  const auto index_of = [](const ItemFailure& failure) { return std::get<0>(failure); };
  nb::list good;
  for (const auto& [request, array] : wrapped) {
    if (!request || !std::ranges::binary_search(failures, *request, {}, index_of))
      good.append(array);
  }
  return nb::make_tuple(good, failures);
}

std::vector<ItemFailure> decode_given(const Codec& codec, const nb::list& jpegs,
                                      const std::vector<std::optional<Box>>& regions,
                                      const std::vector<bool>& flips, const DecodeOptions& options,
                                      const nb::list& out) {
  const HeldRequests requests(jpegs, regions, flips);
  std::vector<gjc_array> targets;
  std::deque<OutputArray> held_targets;
  for (const nb::handle given : out) {
    // Converting would make a copy, and the caller would not see the pixels.
    if (!nb::try_cast(given, held_targets.emplace_back(), false)) refuse("out is not writable");
    const InputArray array(held_targets.back());
    for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
      // NumPy gives an empty array strides of 0.
      if (array.stride(axis) == 0 && array.shape(axis) > 1 && array.size() != 0)
        refuse("out overlaps itself");
    }
    if (gpu_of(array) != codec.gpu)
      refuse("out is on " + device_name(gpu_of(array)) + ", but the device is " +
             device_name(codec.gpu));
    for (const gjc_array& picture : pictures_in(array, options.is_planar))
      targets.push_back(picture);
  }
  if (targets.size() != requests.all.size()) {
    refuse("out holds " + std::to_string(targets.size()) + " pictures, for " +
           std::to_string(requests.all.size()) + " sources");
  }

  // The caller's arrays are ready once the default stream is.
  return without_gil([&] { return decode_into(codec, requests.all, options, targets, nullptr); });
}

nb::tuple encode_all(const Codec& codec, const std::vector<InputArray>& arrays, bool is_planar,
                     bool is_bgr, const gjc_encode_options& options) {
  std::vector<EncodeRequest> requests;
  for (const InputArray& array : arrays) {
    const std::optional<int> gpu = gpu_of(array);
    for (const gjc_array& picture : pictures_in(array, is_planar)) {
      const auto item = [&] { return "item " + std::to_string(requests.size()) + " is "; };
      if (gpu && gpu != codec.gpu)
        refuse(item() + "on " + device_name(gpu) + ", but the device is " + device_name(codec.gpu));
      if (picture.sample != GJC_SAMPLE_UINT8 || (picture.channels != 1 && picture.channels != 3)) {
        refuse(item() + describe(shape_of(picture, is_planar)) + ", but layout " +
               (is_planar ? "CHW" : "HWC") + " needs uint8 with 1 or 3 channels");
      }
      requests.push_back({picture, gpu.has_value()});
    }
  }

  const Ticket ticket = without_gil([&] { return encode(codec, requests, options, is_bgr); });
  nb::list jpegs;
  std::vector<Copy> copies;
  std::vector<ItemFailure> failures;
  for (std::size_t at = 0; at < requests.size(); ++at) {
    auto result = sized<gjc_result>();
    if (const gjc_status status = gjc_get_result(ticket.get(), at, &result); status == GJC_OK) {
      const nb::bytes unfilled(static_cast<const void*>(nullptr), result.jpeg_bytes);
      jpegs.append(unfilled);
      copies.push_back({{result.jpeg, result.jpeg_bytes}, PyBytes_AsString(unfilled.ptr())});
    } else {
      failures.emplace_back(at, status, result.message);
    }
  }
  without_gil([&] { copy_in_parallel(copies); });
  return nb::make_tuple(jpegs, failures);
}

// Copies the parts into `room`, one after another.
void join(const std::vector<nb::bytes>& parts,
          const nb::ndarray<std::uint8_t, nb::c_contig, nb::device::cpu>& room) {
  std::vector<Copy> copies;
  std::size_t used = 0;
  for (const nb::bytes& part : parts) {
    if (part.size() > room.size() - used) refuse("the parts do not fit");
    copies.push_back(
        {{static_cast<const std::uint8_t*>(part.data()), part.size()}, room.data() + used});
    used += part.size();
  }
  without_gil([&] { copy_in_parallel(copies); });
}

// For our own arrays, which have no gaps.
nb::tuple copy(const Codec& codec, const InputArray& array, bool to_host) {
  const Block block = without_gil([&] {
    Block to = to_host ? allocate_on_host(array.nbytes())
                       : codec.allocate(array.nbytes(), GpuMemory::Use::lent);
    check(gjc_device_wait(codec.device.get()));  // A framework may have queued changes to it.
    check(gjc_copy(codec.device.get(), to.get(), array.data(), array.nbytes()));
    return to;
  });
  const std::vector<std::size_t> sides(array.shape_ptr(), array.shape_ptr() + array.ndim());
  return lend(block, to_host ? std::nullopt : codec.gpu, sides, sample_of(array));
}

void raise_in_python(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Failure& failure) {
    const nb::object error =
        nb::module_::import_("gpujpeg._errors")
            .attr("error_for")(static_cast<int>(failure.status), failure.what());
    PyErr_SetObject(error.type().ptr(), error.ptr());
  }
}

void define_options(nb::module_& module) {
  nb::class_<DecodeOptions>(module, "DecodeOptions")
      .def("__init__", [](DecodeOptions* self, std::optional<int> format, bool is_planar, int scale,
                          std::optional<std::array<int, 2>> size, int sample,
                          std::array<float, 4> mean, std::array<float, 4> deviation,
                          bool is_upright, bool is_horizontal_first, bool conceals,
                          std::uint64_t max_pixels, bool stacks) {
        new (self)
            DecodeOptions{format ? std::optional(static_cast<gjc_format>(*format)) : std::nullopt,
                          is_planar,
                          scale,
                          size,
                          static_cast<gjc_sample_type>(sample),
                          mean,
                          deviation,
                          is_upright,
                          is_horizontal_first,
                          conceals,
                          max_pixels,
                          stacks};
      });
  nb::class_<gjc_encode_options>(module, "EncodeOptions")
      .def("__init__", [](gjc_encode_options* self, int quality, int sampling, int tuning,
                          bool optimizes, std::uint64_t max_bytes, int restart_interval) {
        *self = sized<gjc_encode_options>();
        self->quality = quality;
        self->sampling = sampling;
        self->tuning = tuning;
        self->optimize_huffman = optimizes ? 1 : 0;
        self->max_bytes = max_bytes;
        self->restart_interval = restart_interval != 0 ? restart_interval : GJC_NO_RESTARTS;
      });
}

}  // namespace
}  // namespace gpujpeg::bindings

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace gpujpeg::bindings;
  // Frameworks hold on to arrays until after this module has gone.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(raise_in_python);
  define_options(module);
  module.attr("version") = GPUJPEG_VERSION;
  module.attr("max_batch_items") = GJC_MAX_BATCH_ITEMS;
  module.attr("max_jpeg_bytes") = gpujpeg::max_jpeg_bytes;
  module.def("probe", probe);
  module.def("join", join, nb::arg(), nb::arg().noconvert());
  nb::class_<Codec>(module, "Codec")
      .def(nb::init<std::optional<int>>(), nb::call_guard<ReleasedGil>())
      .def_ro("gpu", &Codec::gpu)
      .def("decode", decode_new)
      .def("decode_into", decode_given)
      .def("encode", encode_all)
      .def("copy", copy)
      .def("trim", [](const Codec& codec) { without_gil([&] { codec.gpu_memory->trim(); }); });
}
