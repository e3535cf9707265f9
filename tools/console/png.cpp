// PNG, through libpng. Samples are taken as they are, with no regard to gamma.
#include <png.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstdio>

#include "tools/console/formats.hpp"

namespace gpujpeg::console {
namespace {

constexpr std::size_t deflate_max_ratio = 1032;

class Png {
 public:
  enum class Use { read, write };

  explicit Png(Use use)
      : use_(use),
        png_((use == Use::read ? png_create_read_struct : png_create_write_struct)(
            PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {})),
        info_(png_create_info_struct(png_)) {}
  Png(const Png&) = delete;
  Png& operator=(const Png&) = delete;
  ~Png() {
    if (use_ == Use::read) {
      png_destroy_read_struct(&png_, &info_, nullptr);
    } else {
      png_destroy_write_struct(&png_, &info_);
    }
  }

  /// libpng leaves `steps` by longjmp, so they must hold nothing that has a destructor.
  template <typename Steps>
  void run(const Steps& steps) {
    if (!info_) throw std::bad_alloc();
    if (setjmp(png_jmpbuf(png_)) != 0) fail("PNG: ", message_.data());
    steps(png_, info_);
  }

 private:
  static void on_error(png_structp png, png_const_charp message) {
    auto& kept = static_cast<Png*>(png_get_error_ptr(png))->message_;
    std::snprintf(kept.data(), kept.size(), "%s", message);
    png_longjmp(png, 1);
  }

  Use use_;
  std::array<char, 256> message_{};
  png_structp png_;
  png_infop info_;
};

void take_bytes(png_structp png, png_bytep destination, std::size_t count) {
  Bytes& rest = *static_cast<Bytes*>(png_get_io_ptr(png));
  if (count > rest.size()) png_error(png, "the file is cut short");
  std::copy_n(rest.begin(), count, destination);
  rest = rest.subspan(count);
}

}  // namespace

Layout read_png(Bytes file, Room& room) {
  Png reader(Png::Use::read);
  Bytes rest = file;
  Layout layout;
  int passes = 0;
  reader.run([&](png_structp png, png_infop info) {
    png_set_read_fn(png, &rest, take_bytes);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);  // All but tRNS.
    png_read_info(png, info);
    const Size size{static_cast<int>(png_get_image_width(png, info)),
                    static_cast<int>(png_get_image_height(png, info))};
    if (std::max(size.width, size.height) > max_dimension)
      png_error(png, "a JPEG cannot be wider or higher than 65535");
    if (png_get_rowbytes(png, info) * size.height / deflate_max_ratio > file.size())
      png_error(png, "the file is too short for a picture of its size");
    png_set_expand(png);
    png_set_scale_16(png);
    passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    layout = packed_layout(size, png_get_channels(png, info));
  });
  std::uint8_t* const samples = room.resize(layout.bytes()).data();
  const std::size_t stride = layout.channel(0).stride;
  reader.run([&](png_structp png, png_infop) {
    for (int row = 0; row < passes * layout.size.height; ++row)
      png_read_row(png, samples + row % layout.size.height * stride, nullptr);
  });
  return layout;
}

void write_png(Output& output, const Layout& layout, Bytes samples) {
  DeferredWriter sink(output);
  const int channels = channel_count(layout.packing);
  const int color_type =
      (channels > 1 ? PNG_COLOR_MASK_COLOR : 0) | (channels == 4 ? PNG_COLOR_MASK_ALPHA : 0);
  const std::size_t stride = layout.channel(0).stride;
  Png(Png::Use::write).run([&](png_structp png, png_infop info) {
    png_set_write_fn(
        png, &sink,
        [](png_structp self, png_bytep bytes, std::size_t count) {
          static_cast<DeferredWriter*>(png_get_io_ptr(self))->write({bytes, count});
        },
        [](png_structp) {});
    png_set_compression_level(png, 2);  // Deflate is what the user waits for.
    png_set_IHDR(png, info, layout.size.width, layout.size.height, 8, color_type,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    for (int y = 0; y < layout.size.height; ++y) png_write_row(png, &samples[y * stride]);
    png_write_end(png, info);
  });
  sink.finish();
}

}  // namespace gpujpeg::console
