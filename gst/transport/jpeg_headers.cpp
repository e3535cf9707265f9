#include "gst/transport/jpeg_headers.hpp"

#include <algorithm>
#include <numeric>

#include "codec/failure.hpp"
#include "codec/syntax/markers.hpp"
#include "codec/syntax/segment_writer.hpp"
#include "codec/syntax/segments.hpp"
#include "codec/syntax/writer.hpp"

namespace gpujpeg::rtp {
namespace {

namespace marker = syntax::marker;
using Fields = JpegHeaders::Fields;
using syntax::SegmentWriter;

// Places among a frame header's fields (T.81 B.2.2), and a Huffman table's (B.2.4.2).
constexpr std::size_t height_at = 1;
constexpr std::size_t width_at = 3;
constexpr std::size_t components_at = 6;
constexpr std::size_t component_bytes = 3;
constexpr std::size_t symbols_at = 1 + cuda::max_code_bits;

bool starts_frame(int code) {
  return (code & 0xF0) == marker::sof0 && code != marker::dht && code != marker::dac;
}

bool is_wide(const Fields& quant) { return !quant.empty() && quant[0] >> 4 != 0; }

Fields fields_of(int id, const syntax::QuantTable& table) {
  const bool wide = std::ranges::max(table) > 255;
  Fields fields{static_cast<std::uint8_t>(wide << 4 | id)};
  for (const std::uint16_t step : table) {
    if (wide) fields.push_back(step >> 8);
    fields.push_back(step);
  }
  return fields;
}

bool read_quant_tables(Bytes rest, JpegHeaders& headers) {
  while (!rest.empty()) {
    const std::size_t id = rest[0] & 15;
    const std::size_t bytes = 1 + cuda::block_size * (rest[0] >> 4 != 0 ? 2 : 1);
    if (id >= headers.quant.size() || bytes > rest.size()) return false;
    headers.quant[id].assign(rest.begin(), rest.begin() + bytes);
    rest = rest.subspan(bytes);
  }
  return true;
}

bool read_huffman_tables(Bytes rest, JpegHeaders& headers) {
  while (!rest.empty()) {
    if (rest.size() < symbols_at || (rest[0] & ~0x13) != 0) return false;
    const std::size_t bytes =
        std::accumulate(rest.begin() + 1, rest.begin() + symbols_at, symbols_at);
    if (bytes > std::min(rest.size(), symbols_at + 256)) return false;
    headers.huffman[(rest[0] >> 4) * 4 + (rest[0] & 3)].assign(rest.begin(), rest.begin() + bytes);
    rest = rest.subspan(bytes);
  }
  return true;
}

bool read_segment(std::uint8_t code, Bytes fields, JpegHeaders& headers) {
  if (code == marker::dqt) return read_quant_tables(fields, headers);
  if (code == marker::dht) return read_huffman_tables(fields, headers);
  if (code == marker::dri) {
    if (fields.size() == 2) headers.restart_interval = fields[0] << 8 | fields[1];
    return fields.size() == 2;
  }
  if (code == marker::sos) {
    headers.scan.assign(fields.begin(), fields.end());
    return !fields.empty();
  }
  if (starts_frame(code)) {
    headers.frame_marker = code;
    headers.frame.assign(fields.begin(), fields.end());
    return fields.size() > components_at;
  }
  if (!fields.empty()) SegmentWriter(headers.others, code).range(fields);
  return true;
}

template <typename Tables>
void inherit(Tables& tables, const Tables& others) {
  for (std::size_t id = 0; id < tables.size(); ++id) {
    if (tables[id].empty()) tables[id] = others[id];
  }
}

// No code is all ones (T.81 C), so one more fits that is a bit longer than the longest.
void add_symbol_zero(Fields& table) {
  if (table.size() <= symbols_at || table.size() == symbols_at + 256) return;
  if (std::find(table.begin() + symbols_at, table.end(), 0) != table.end()) return;
  int longest = cuda::max_code_bits;
  while (table[longest] == 0) --longest;
  const int bits = std::min(longest + 1, cuda::max_code_bits);
  int free_codes = 1;
  for (int length = 1; length <= bits; ++length) free_codes = 2 * free_codes - table[length];
  if (free_codes < 2 || table[bits] == 255) return;
  ++table[bits];
  table.push_back(0);
}

}  // namespace

JpegHeaders JpegHeaders::of(const Layout& layout) {
  std::vector<std::uint8_t> plain;
  syntax::write_frame_headers({}, layout.frame, plain);
  syntax::write_scan_headers(layout.frame, layout.scan, false, plain);
  Bytes bytes = plain;
  JpegHeaders headers = *read(bytes);

  const auto& components = layout.frame.components;
  const int tables =
      std::min(components.size(), components[2].quant == components[1].quant ? 2 : 3);
  for (int id = 0; id < tables; ++id) headers.quant[id] = fields_of(id, components[id].quant);
  headers.frame.back() = tables - 1;
  return headers;
}

Result<JpegHeaders> JpegHeaders::read(Bytes& jpeg) {
  Result<syntax::SegmentReader> reader = syntax::SegmentReader::open(jpeg);
  GPUJPEG_TRY(reader);
  JpegHeaders headers;
  while (headers.scan.empty()) {
    const Result<syntax::Segment> segment = reader->next();
    GPUJPEG_TRY(segment);
    if (segment->marker() == marker::eoi) break;
    if (!read_segment(segment->marker(), segment->rest(), headers)) {
      return error_of(ErrorKind::corrupt, "the JPEG's segment FF", std::hex, std::uppercase,
                      int{segment->marker()}, " is malformed");
    }
  }
  jpeg = reader->rest();
  return headers;
}

void JpegHeaders::inherit_quant_tables(const JpegHeaders& source) { inherit(quant, source.quant); }

void JpegHeaders::inherit_huffman_tables(const JpegHeaders& source) {
  inherit(huffman, source.huffman);
}

void JpegHeaders::derive_scan_header() {
  scan = {0};
  for (std::size_t at = components_at; at < frame.size() && scan[0] < 4; at += component_bytes) {
    const std::uint8_t tables = scan[0]++ == 0 ? 0x00 : 0x11;
    scan.insert(scan.end(), {frame[at], tables});
  }
  scan.insert(scan.end(), {0, 63, 0});
}

void JpegHeaders::name_components_after_scan() {
  const std::size_t count = (frame.size() - components_at) / component_bytes;
  if (scan.size() < 2 * count || scan.empty() || scan[0] != count) return;
  for (std::size_t index = 0; index < count; ++index) {
    frame[components_at + component_bytes * index] = scan[1 + 2 * index];
  }
}

void JpegHeaders::set_size(PictureSize size) {
  for (const auto& [at, pixels] : {std::pair{height_at, size.height}, {width_at, size.width}}) {
    frame[at] = pixels >> 8;
    frame[at + 1] = pixels & 0xFF;
  }
}

void JpegHeaders::add_codes_for_grey() { std::ranges::for_each(huffman, add_symbol_zero); }

void JpegHeaders::write(std::vector<std::uint8_t>& out) const {
  out.insert(out.end(), {0xFF, marker::soi});
  out.insert(out.end(), others.begin(), others.end());
  for (const Fields& table : quant) {
    if (!table.empty()) SegmentWriter(out, marker::dqt).range(table);
  }
  // Baseline JPEG has only 8-bit steps.
  const bool is_extended = frame_marker == marker::sof0 && std::ranges::any_of(quant, is_wide);
  if (!frame.empty()) SegmentWriter(out, is_extended ? marker::sof1 : frame_marker).range(frame);
  for (const int index : {0, 4, 1, 5, 2, 6, 3, 7}) {  // As libjpeg orders them.
    if (!huffman[index].empty()) SegmentWriter(out, marker::dht).range(huffman[index]);
  }
  if (restart_interval.value_or(0) != 0) SegmentWriter(out, marker::dri).word(*restart_interval);
  SegmentWriter(out, marker::sos).range(scan);
}

}  // namespace gpujpeg::rtp
