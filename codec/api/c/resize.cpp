// The C API's resizing.
#include "gpujpeg/resize.hpp"

#include "codec/api/c/ticket.hpp"

using namespace gpujpeg;
using namespace gpujpeg::api;

namespace {

Result<Resizing> read_resizing(const void* theirs) {
  const Result<gjc_resize_item> c = read_struct<gjc_resize_item>(theirs, "gjc_resize_item");
  if (!c) return c.error();
  const Result<gjc_array> from = read_struct<gjc_array>(c->from, "gjc_array");
  if (!from) return from.error();
  const Result<gjc_array> to = read_struct<gjc_array>(c->to, "gjc_array");
  if (!to) return to.error();
  if ((c->reserved | from->reserved | to->reserved) != 0) return misuse("a reserved field is set");
  Resizing item{*from, *to};
  if (c->orientation != 0) item.orientation = static_cast<Orientation>(c->orientation);
  item.is_horizontal_first = c->horizontal_first != 0;
  for (std::size_t channel = 0; channel < item.mean.size(); ++channel) {
    item.mean[channel] = c->mean[channel];
    if (c->deviation[channel] != 0) item.deviation[channel] = c->deviation[channel];
  }
  return item;
}

}  // namespace

gjc_status gjc_resize(const gjc_device* device, const gjc_resize_item* items, size_t count,
                      CUstream_st* stream) {
  return c_call([&]() -> Status {
    GPUJPEG_TRY(check_given(device, "device"));
    if (count == 0) return success;
    const Result<std::size_t> stride =
        size_of_struct(items, first_size<gjc_resize_item>, "gjc_resize_item");
    if (!stride) return stride.error();
    std::vector<Resizing> all(count);
    for (const auto* next = reinterpret_cast<const std::uint8_t*>(items); Resizing & item : all) {
      if (std::memcmp(next, items, sizeof items->size) != 0)
        return misuse("each gjc_resize_item of a batch must have the same size");
      const Result<Resizing> read = read_resizing(std::exchange(next, next + *stride));
      if (!read) return read.error();
      item = *read;
    }
    return resize(device->device, all, stream_of(stream));
  });
}
