// BMP, TGA and GIF, through stb. It is compiled here so that its other decoders stay out.
#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_BMP
#define STBI_ONLY_GIF
#define STBI_ONLY_TGA
#define STBI_NO_LINEAR
#define STBI_NO_STDIO
#define STBI_FAILURE_USERMSG
#define STBI_MAX_DIMENSIONS 65535
#define STBI_ASSERT(condition)  // Some test the file, and a bad file must not end the program.
#include <stb_image.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

#include <algorithm>
#include <climits>
#include <memory>
#include <mutex>

#include "tools/console/formats.hpp"

namespace gpujpeg::console {
namespace {

// stb makes up zeros past a file's end, so its reads are watched.
struct WatchedFile {
  Bytes rest;
  const char* read_ahead = nullptr;  ///< stb's own buffer, which it asks to have filled first.
  bool is_cut_short = false;

  static int read(void* user, char* destination, int wanted) {
    auto& file = *static_cast<WatchedFile*>(user);
    if (!file.read_ahead) file.read_ahead = destination;
    const int count = static_cast<int>(std::min<std::size_t>(wanted, file.rest.size()));
    file.is_cut_short |= destination == file.read_ahead ? count == 0 : count < wanted;
    std::copy_n(file.rest.begin(), count, destination);
    skip(user, count);
    return count;
  }
  static void skip(void* user, int count) {
    Bytes& rest = static_cast<WatchedFile*>(user)->rest;
    rest = rest.subspan(std::min<std::size_t>(count, rest.size()));
  }
  static int at_end(void* user) { return static_cast<WatchedFile*>(user)->rest.empty(); }
};

std::size_t max_pixels_per_byte(Container container) {
  return container == Container::bmp ? 8 : container == Container::tga ? 64 : 4096;
}

}  // namespace

bool looks_like_tga(Bytes start) {
  return start.size() >= tga_header_bytes && start[1] <= 1 && (start[2] & ~8) >= 1 &&
         (start[2] & ~8) <= 3 && start[16] >= 8 && start[16] <= 32;
}

Layout read_bitmap(Bytes file, Container container, Room& room) {
  const std::string_view kind = container == Container::bmp   ? "BMP"
                                : container == Container::tga ? "TGA"
                                                              : "GIF";
  Size size;
  int channels = 0;
  const int length = static_cast<int>(std::min<std::size_t>(file.size(), INT_MAX));
  if (!stbi_info_from_memory(file.data(), length, &size.width, &size.height, &channels))
    fail("the ", kind, " header is damaged, or of a kind that cannot be read");
  if (size.height < 0 && size.height >= -max_dimension) size.height = -size.height;  // Top down.
  if (std::min(size.width, size.height) < 1 || std::max(size.width, size.height) > max_dimension)
    fail("the picture is ", name_of(size), ", which a JPEG cannot be");
  if (size.area() / max_pixels_per_byte(container) > file.size())
    fail("the ", kind, " file is too short for a picture of ", name_of(size));

  WatchedFile watched{file};
  const stbi_io_callbacks callbacks{WatchedFile::read, WatchedFile::skip, WatchedFile::at_end};
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> samples(
      stbi_load_from_callbacks(&callbacks, &watched, &size.width, &size.height, &channels, 0),
      stbi_image_free);
  if (watched.is_cut_short) fail("the ", kind, " file is cut short");
  if (!samples) fail(kind, ": ", stbi_failure_reason() ? stbi_failure_reason() : "damaged");
  const Layout layout = packed_layout(size, channels);
  std::copy_n(samples.get(), layout.bytes(), room.resize(layout.bytes()).begin());
  return layout;
}

void write_bitmap(Output& output, Container container, const Layout& layout, Bytes samples,
                  bool run_lengths) {
  // stb has one setting for the whole process, and so has the program.
  static std::once_flag once;
  std::call_once(once, [&] { stbi_write_tga_with_rle = run_lengths; });

  if (layout.size.area() > INT_MAX / 5) fail(name_of(layout.size), " is too large for BMP or TGA");
  DeferredWriter sink(output);
  const auto on_bytes = [](void* user, void* bytes, int count) {
    static_cast<DeferredWriter*>(user)->write(
        {static_cast<const std::uint8_t*>(bytes), static_cast<std::size_t>(count)});
  };
  const auto write = container == Container::bmp ? stbi_write_bmp_to_func : stbi_write_tga_to_func;
  if (!write(on_bytes, &sink, layout.size.width, layout.size.height, channel_count(layout.packing),
             samples.data())) {
    fail("cannot write ", output.name());
  }
  sink.finish();
}

}  // namespace gpujpeg::console
