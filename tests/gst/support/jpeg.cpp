#include "jpeg.hpp"

#include <glib/gstdio.h>

#include <algorithm>

#include "tests/support/files.hpp"

namespace gpujpeg::element_tests {
namespace {

/// Calls `visit(plane, row, size)` for each row of each plane.
template <typename Visit>
void for_each_row(const Picture& picture, Visit visit) {
  for (int plane = 0; plane < format_info(picture.format).plane_count; ++plane) {
    const PlaneSize size = plane_size(picture.format, picture.width, picture.height, plane);
    for (std::size_t row = 0; row < size.rows; ++row) visit(plane, row, size);
  }
}

std::uint8_t* row_of(const Picture& picture, int plane, std::size_t row) {
  const Plane rows = picture.image().planes[plane];
  return rows.data + row * rows.stride_bytes;
}

Bytes word(std::size_t value) { return {std::uint8_t(value >> 8), std::uint8_t(value)}; }

}  // namespace

Bytes jpeg_of(PixelFormat format, unsigned seed, int width, int height) {
  return encoded(noise(format, seed, width, height), {.sampling = format_info(format).sampling});
}

Bytes banded_jpeg(unsigned seed, int height) {
  return encoded(noise(PixelFormat::i420, seed, 32, height), {.restart_interval = 2});
}

std::size_t end_of_band(const Bytes& jpeg, int band) {
  return test::find_marker(jpeg, 0xD0 + band);
}

Bytes with_size(Bytes jpeg, int width, int height) {
  std::ranges::copy(joined({word(height), word(width)}), &jpeg[test::find_marker(jpeg, 0xC0) + 5]);
  return jpeg;
}

Bytes bytes_of(const std::string& text) { return {text.begin(), text.end()}; }

Picture with_rows(Picture picture, const Picture& other, int first_row, int count) {
  for_each_row(picture, [&](int plane, std::size_t row, PlaneSize size) {
    const int y = static_cast<int>(row * ((picture.height + size.rows - 1) / size.rows));
    if (y < first_row || y >= first_row + count) return;
    std::copy_n(row_of(other, plane, row), size.row_bytes, row_of(picture, plane, row));
  });
  return picture;
}

Picture woven(const Picture& top, const Picture& bottom, int height) {
  Picture frame = noise(top.format, 0, top.width, height);
  for_each_row(frame, [&](int plane, std::size_t row, PlaneSize size) {
    std::copy_n(row_of(row % 2 == 0 ? top : bottom, plane, row / 2), size.row_bytes,
                row_of(frame, plane, row));
  });
  return frame;
}

Picture field_of(const Picture& frame, int first_row) {
  Picture field{frame.format, frame.width, (frame.height + 1 - first_row) / 2, {}};
  const Image image = frame.image();
  for (int plane = 0; plane < format_info(frame.format).plane_count; ++plane) {
    const auto [row_bytes, rows] = plane_size(frame.format, frame.width, frame.height, plane);
    const std::size_t count = plane_size(field.format, field.width, field.height, plane).rows;
    for (std::size_t row = first_row; row < 2 * count; row += 2) {
      const std::size_t held = row < rows ? row : std::max<std::size_t>(row, 3) - 2;
      const std::uint8_t* start = image.planes[plane].data + std::min(held, rows - 1) * row_bytes;
      field.pixels.insert(field.pixels.end(), start, start + row_bytes);
    }
  }
  return field;
}

Bytes as_field(const Bytes& jpeg, bool is_top) {
  Bytes marked = test::with_polarity(jpeg, is_top ? 1 : 2);
  for (const int at : {12, 16}) GST_WRITE_UINT32_BE(&marked[at], marked.size());
  return marked;
}

Bytes encoded_fields(const Picture& frame, bool is_top_first) {
  const Bytes top = as_field(encoded(field_of(frame, 0)), true);
  const Bytes bottom = as_field(encoded(field_of(frame, 1)), false);
  return is_top_first ? joined({top, bottom}) : joined({bottom, top});
}

Picture grey_like(Picture picture) {
  std::ranges::fill(picture.pixels, 128);
  return picture;
}

TemporaryFile::TemporaryFile(const Bytes& contents) {
  gchar* name = nullptr;
  const int descriptor = g_file_open_tmp("gpujpeg-test-XXXXXX", &name, nullptr);
  require(descriptor >= 0 && g_close(descriptor, nullptr), "making a temporary file");
  path_ = Owned<gchar>(name).get();
  require(g_file_set_contents(path_.c_str(), reinterpret_cast<const char*>(contents.data()),
                              static_cast<gssize>(contents.size()), nullptr),
          "writing " + path_);
}

TemporaryFile::~TemporaryFile() { g_remove(path_.c_str()); }

}  // namespace gpujpeg::element_tests
