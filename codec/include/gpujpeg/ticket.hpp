// Batches that run while the caller goes on. All of this is inline over codec.h, so its structs can
// gain fields without a new library.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <optional>
#include <span>
#include <vector>

#include "gpujpeg/batch.hpp"
#include "gpujpeg/codec.h"

namespace gpujpeg {

enum class OnDamage {
  fail,
  conceal,  ///< Decode what is whole, and make the rest grey.
};

struct DecodeOptions {
  OnDamage on_damage = OnDamage::fail;
  std::uint64_t max_pixels = default_max_pixels;
  View view{};
};

enum class Path {
  gpu,
  hybrid,  ///< The CPU undid the entropy coding or mended the scan.
  cpu,
};

struct Decoded {
  Path path = Path::gpu;
  bool had_spare_bytes = false;      ///< As Decoder::had_spare_bytes() says.
  std::optional<Error> concealed{};  ///< The damage, under OnDamage::conceal.
};

struct Encoded {
  Buffer jpeg{};       ///< It may outlive the ticket.
  double quality = 0;  ///< As Encoder::quality() says, but 1 where 0 was asked for.
};

namespace detail {

inline Error error_from(int status, const char* message) {
  if (status == GJC_PENDING) return {ErrorKind::invalid_argument, "the item has not finished"};
  return {static_cast<ErrorKind>(status - GJC_CORRUPT), message};
}

inline Status status_from(gjc_status status) {
  if (status == GJC_OK) return std::monostate{};
  return error_from(status, gjc_last_error());
}

template <typename Work>
auto unless_out_of_memory(const Work& work) -> decltype(work()) {
#ifdef __cpp_exceptions
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return Error{ErrorKind::out_of_memory, "out of memory"};
  }
#else
  return work();
#endif
}

inline CudaStream c_stream(CudaStream stream) { return stream != nullptr ? stream : GJC_NO_STREAM; }

inline gjc_image c_image(const Image& image) {
  gjc_image c{};
  c.size = sizeof c;
  c.format = static_cast<std::int32_t>(image.format);
  c.width = image.width;
  c.height = image.height;
  c.matrix = static_cast<std::int32_t>(image.color.matrix);
  c.range = static_cast<std::int32_t>(image.color.range);
  c.memory = static_cast<std::int32_t>(image.memory);
  for (int index = 0; index < max_planes; ++index) {
    c.planes[index] = image.planes[index].data;
    c.stride_bytes[index] = image.planes[index].stride_bytes;
  }
  return c;
}

// In C, zero is the default. So a few values have other numbers there.
inline gjc_decode_options c_options(const DecodeOptions& options) {
  const View& view = options.view;
  Region crop = view.crop.value_or(Region{});
  if (view.crop && crop.width == 0) crop.width = -1;  // Invalid there too.
  gjc_decode_options c{};
  c.size = sizeof c;
  c.on_damage = static_cast<std::int32_t>(options.on_damage);
  c.max_pixels = std::max<std::uint64_t>(options.max_pixels, 1);
  c.scale_denominator = view.scale_denominator != 0 ? view.scale_denominator : -1;
  c.crop_x = crop.x;
  c.crop_y = crop.y;
  c.crop_width = crop.width;
  c.crop_height = crop.height;
  return c;
}

inline gjc_encode_options c_options(const EncodeSettings& settings) {
  const int interval = settings.restart_interval;
  const int header = static_cast<int>(settings.header.value_or(Header::jfif));
  gjc_encode_options c{};
  c.size = sizeof c;
  c.quality = settings.quality == 0 ? 1 : settings.quality;
  c.sampling = static_cast<std::int32_t>(settings.sampling);
  c.restart_interval = interval == 0 || interval == -1 ? -1 - interval : interval;
  c.max_bytes = settings.max_bytes;
  c.previous_quality = settings.previous_quality;
  c.separate_scans = settings.interleaved ? 0 : 1;
  c.optimize_huffman = settings.optimize_huffman ? 1 : 0;
  c.stored_colors = static_cast<std::int32_t>(settings.stored_colors);
  c.alpha = settings.alpha ? 1 : 0;
  c.header = settings.header && header >= 0 ? header + 1 : header;
  c.orientation = static_cast<std::int32_t>(settings.orientation);
  c.comment = settings.comment.data();
  c.comment_bytes = settings.comment.size();
  return c;
}

}  // namespace detail

/// A batch in flight. Several threads may use it at once, and it may outlive its codec. Its
/// destructor waits for the batch.
class Ticket {
 public:
  /// Takes over a ticket from the C API.
  explicit Ticket(gjc_ticket* handle) : handle_(handle) {}

  /// Whether all items have finished, or that one. These never wait.
  bool poll() const { return gjc_poll(handle()) != GJC_PENDING; }
  bool poll(std::size_t index) const {
    return gjc_get_result(handle(), index, nullptr) != GJC_PENDING;
  }

  /// Waits for all items. The error is that of the first that failed.
  Status wait() const {
    return detail::unless_out_of_memory([&] { return detail::status_from(gjc_wait(handle())); });
  }

  gjc_ticket* handle() const { return handle_.get(); }

 protected:
  Status read(std::size_t index, gjc_result& result) const {
    result.size = sizeof result;
    return detail::status_from(gjc_get_result(handle(), index, &result));
  }

 private:
  struct Release {
    void operator()(gjc_ticket* handle) const { gjc_release(handle); }
  };

  std::unique_ptr<gjc_ticket, Release> handle_;
};

class DecodeTicket : public Ticket {
 public:
  using Ticket::Ticket;

  /// Of an item that has finished.
  Result<Decoded> result(std::size_t index = 0) const {
    return detail::unless_out_of_memory([&]() -> Result<Decoded> {
      gjc_result c{};
      if (const Status status = read(index, c); !status) return status.error();
      Decoded decoded{static_cast<Path>(c.path), c.had_spare_bytes != 0};
      if (c.concealed != GJC_OK) decoded.concealed = detail::error_from(c.concealed, c.message);
      return decoded;
    });
  }
};

class EncodeTicket : public Ticket {
 public:
  using Ticket::Ticket;

  /// Of an item that has finished.
  Result<Encoded> result(std::size_t index = 0) const {
    return detail::unless_out_of_memory([&]() -> Result<Encoded> {
      gjc_result c{};
      gjc_buffer* kept = nullptr;
      Status status = read(index, c);
      if (status) status = detail::status_from(gjc_keep_jpeg(handle(), index, &kept));
      if (!status) return status.error();
      const auto release = [kept](std::uint8_t*) { gjc_buffer_release(kept); };
      return Encoded{{{gjc_buffer_data(kept), release}, c.jpeg_bytes}, c.quality};
    });
  }

  /// As Encoder::would_repeat() says, of an item that has succeeded.
  bool would_repeat(std::size_t index, double previous_quality) const {
    return gjc_would_repeat(handle(), index, previous_quality) != 0;
  }
};

namespace detail {

inline Result<DecodeTicket> start(decltype(gjc_decode)& call, Decoder& decoder,
                                  std::span<const DecodeItem> items, const DecodeOptions& options,
                                  CudaStream stream) {
  return unless_out_of_memory([&]() -> Result<DecodeTicket> {
    const gjc_decode_options shared_options = c_options(options);
    std::vector<gjc_image> images(items.size());
    std::vector<gjc_decode_item> c_items(items.data() != nullptr ? items.size() : 0);
    for (std::size_t at = 0; at < c_items.size(); ++at) {
      images[at] = c_image(items[at].image);
      c_items[at] = {sizeof(gjc_decode_item), items[at].jpeg.data(), items[at].jpeg.size(),
                     &images[at], &shared_options};
    }
    gjc_ticket* ticket = nullptr;
    const gjc_status status =
        call(decoder.handle(), c_items.data(), items.size(), c_stream(stream), &ticket);
    if (ticket == nullptr) return error_from(status, gjc_last_error());
    return DecodeTicket(ticket);
  });
}

inline Result<EncodeTicket> start(decltype(gjc_encode)& call, Encoder& encoder,
                                  std::span<const EncodeItem> items, Tuning tuning,
                                  CudaStream stream) {
  return unless_out_of_memory([&]() -> Result<EncodeTicket> {
    std::vector<gjc_image> images(items.size());
    std::vector<gjc_encode_options> options(items.size());
    std::vector<gjc_encode_item> c_items(items.data() != nullptr ? items.size() : 0);
    for (std::size_t at = 0; at < c_items.size(); ++at) {
      images[at] = c_image(items[at].image);
      options[at] = c_options(items[at].settings);
      options[at].tuning = static_cast<std::int32_t>(tuning);
      c_items[at] = {sizeof(gjc_encode_item), &images[at], &options[at]};
    }
    gjc_ticket* ticket = nullptr;
    const gjc_status status =
        call(encoder.handle(), c_items.data(), items.size(), c_stream(stream), &ticket);
    if (ticket == nullptr) return error_from(status, gjc_last_error());
    return EncodeTicket(ticket);
  });
}

}  // namespace detail

/// These start a batch after the work already on `stream`, if one is given, and do not wait. The
/// items are copied, but the JPEGs and the planes belong to the codec until their items have
/// finished. A bad item fails alone. A codec may have many tickets, from any threads.
inline Result<DecodeTicket> submit(Decoder& decoder, std::span<const DecodeItem> items,
                                   const DecodeOptions& options = {}, CudaStream stream = nullptr) {
  return detail::start(gjc_decode_submit, decoder, items, options, stream);
}

inline Result<EncodeTicket> submit(Encoder& encoder, std::span<const EncodeItem> items,
                                   Tuning tuning = Tuning::exact, CudaStream stream = nullptr) {
  return detail::start(gjc_encode_submit, encoder, items, tuning, stream);
}

/// The same, but the ticket has finished when these return, and says what became of the items. That
/// is quicker for a lone item, which then needs no other thread.
inline Result<DecodeTicket> submit_and_wait(Decoder& decoder, std::span<const DecodeItem> items,
                                            const DecodeOptions& options = {},
                                            CudaStream stream = nullptr) {
  return detail::start(gjc_decode, decoder, items, options, stream);
}

inline Result<EncodeTicket> submit_and_wait(Encoder& encoder, std::span<const EncodeItem> items,
                                            Tuning tuning = Tuning::exact,
                                            CudaStream stream = nullptr) {
  return detail::start(gjc_encode, encoder, items, tuning, stream);
}

/// As the codecs' own prepare(), for that many tickets in flight of one picture each.
inline Status prepare(Decoder& decoder, const Image& image, std::size_t tickets) {
  return detail::unless_out_of_memory([&] {
    const gjc_image c = detail::c_image(image);
    return detail::status_from(gjc_decoder_prepare(decoder.handle(), &c, tickets));
  });
}

inline Status prepare(Encoder& encoder, const Image& image, const EncodeSettings& settings,
                      std::size_t tickets) {
  return detail::unless_out_of_memory([&] {
    const gjc_image c = detail::c_image(image);
    const gjc_encode_options options = detail::c_options(settings);
    return detail::status_from(gjc_encoder_prepare(encoder.handle(), &c, &options, tickets));
  });
}

}  // namespace gpujpeg
