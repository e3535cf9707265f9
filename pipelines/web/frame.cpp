#include "frame.hpp"

#include <array>
#include <cstdio>  // jpeglib.h needs it first.
#include <cstdlib>
#include <span>

#include <jpeglib.h>

#include "gpujpeg/probe.hpp"
#include "gpujpeg/splitter.hpp"

namespace gpujpeg::pipelines::web {
namespace {

using Bytes = std::span<const std::uint8_t>;

std::string_view text_of(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Takes the next JPEG off the front of `bytes`. Empty if there is none.
Bytes take_jpeg(Bytes& bytes) {
  Splitter splitter;
  std::size_t size = 0;
  while (const auto piece = splitter.next(bytes)) {
    bytes = bytes.subspan(piece->size);
    if (piece->role == Splitter::Role::last_part) {
      size += piece->size;
      break;
    }
    if (piece->role == Splitter::Role::part) size += piece->size;
  }
  return {bytes.data() - size, size};
}

/// The DHT segments of T.81 Annex K.
std::string standard_huffman_tables() {
  jpeg_error_mgr errors{};
  jpeg_compress_struct writer{};
  writer.err = jpeg_std_error(&errors);
  jpeg_create_compress(&writer);
  writer.in_color_space = JCS_YCbCr;
  jpeg_set_defaults(&writer);
  writer.quant_tbl_ptrs[0] = writer.quant_tbl_ptrs[1] = nullptr;
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&writer, &bytes, &size);
  jpeg_write_tables(&writer);
  jpeg_destroy_compress(&writer);
  std::string tables(bytes + 2, bytes + size - 2);  // Without SOI and EOI.
  std::free(bytes);
  return tables;
}

/// Where the first scan starts, if no Huffman table comes before it. Otherwise 0.
std::size_t place_of_missing_tables(Bytes jpeg) {
  constexpr std::uint8_t dht = 0xC4, sos = 0xDA, fill = 0xFF;
  for (std::size_t at = 2; at + 4 <= jpeg.size() && jpeg[at] == 0xFF;) {
    const std::uint8_t code = jpeg[at + 1];
    if (code == dht || code == sos) return code == sos ? at : 0;
    at += code == fill ? 1 : 2 + (jpeg[at + 2] << 8 | jpeg[at + 3]);
  }
  return 0;
}

Shape shape_of(const JpegInfo& first, Bytes rest, const GstCaps* caps) {
  Shape shape{first.width, first.height};
  int lines = 0;
  if (caps && gst_caps_get_size(caps) > 0) {
    const GstStructure* fields = gst_caps_get_structure(caps, 0);
    int across = 0;
    int down = 0;
    gst_structure_get_fraction(fields, "pixel-aspect-ratio", &across, &down);
    if (across > 0 && down > 0) shape.pixel_aspect = static_cast<double>(across) / down;
    gst_structure_get_int(fields, "height", &lines);
  }
  // Caps may be wrong about the size, so they only tell whether the JPEG is a field.
  if (std::abs(lines - 2 * first.height) < first.height / 2) {
    shape.height = lines;
  } else if (const auto second = probe(take_jpeg(rest)); second && second->width == first.width) {
    shape.height += second->height;
  }
  return shape;
}

/// In seconds, as mjpg-streamer gives it.
std::string unix_time() {
  std::array<char, G_ASCII_DTOSTR_BUF_SIZE> text{};
  return g_ascii_formatd(text.data(), text.size(), "%.6f", g_get_real_time() / 1e6);
}

std::shared_ptr<Frame> frame_of(Bytes bytes, const GstCaps* caps) {
  const Bytes jpeg = take_jpeg(bytes);
  const auto info = probe(jpeg);
  if (!info) return nullptr;

  // Cameras leave the standard tables out, and not every viewer knows them.
  static const std::string standard_tables = standard_huffman_tables();
  const std::size_t tables_at = place_of_missing_tables(jpeg);
  const std::string_view tables = tables_at > 0 ? standard_tables : std::string_view();
  const std::size_t size = jpeg.size() + tables.size();

  auto frame = std::make_shared<Frame>();
  frame->part = "--" + boundary +
                "\r\nContent-Type: image/jpeg\r\nContent-Length: " + std::to_string(size) +
                "\r\nX-Timestamp: " + unix_time() + "\r\n\r\n";
  const std::size_t head_size = frame->part.size();
  frame->part.reserve(head_size + size + 2);
  frame->part.append(text_of(jpeg.first(tables_at)))
      .append(tables)
      .append(text_of(jpeg.subspan(tables_at)))
      .append("\r\n");
  frame->jpeg = std::string_view(frame->part).substr(head_size, size);
  frame->shape = shape_of(*info, bytes, caps);
  return frame;
}

}  // namespace

std::shared_ptr<Frame> make_frame(GstBuffer* buffer, const GstCaps* caps) {
  GstMapInfo map;
  if (!buffer || !gst_buffer_map(buffer, &map, GST_MAP_READ)) return nullptr;
  const auto unmap = [&](GstMapInfo* mapped) { gst_buffer_unmap(buffer, mapped); };
  const std::unique_ptr<GstMapInfo, decltype(unmap)> mapped(&map, unmap);
  return frame_of(Bytes(map.data, map.size), caps);
}

}  // namespace gpujpeg::pipelines::web
