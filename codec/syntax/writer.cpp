#include "codec/syntax/writer.hpp"

#include <initializer_list>

#include "codec/syntax/markers.hpp"

namespace gpujpeg::syntax {
namespace {

// A marker segment, whose length is filled in when it goes out of scope.
class SegmentWriter {
 public:
  SegmentWriter(std::vector<std::uint8_t>& out, std::uint8_t marker)
      : out_(out), length_offset_(out.size() + 2) {
    bytes({0xFF, marker, 0, 0});
  }

  ~SegmentWriter() {
    const std::size_t length = out_.size() - length_offset_;
    out_[length_offset_] = length >> 8;
    out_[length_offset_ + 1] = length & 0xFF;
  }

  void bytes(std::initializer_list<int> values) { range(values); }
  void word(int value) { bytes({value >> 8, value & 0xFF}); }

  template <typename Range>
  void range(const Range& values) {
    out_.insert(out_.end(), values.begin(), values.end());
  }

 private:
  std::vector<std::uint8_t>& out_;
  std::size_t length_offset_;
};

void write_jfif(std::vector<std::uint8_t>& out) {
  SegmentWriter segment(out, marker::app0);
  segment.bytes({'J', 'F', 'I', 'F', 0});
  segment.bytes({1, 1});           // Version.
  segment.bytes({0, 0, 1, 0, 1});  // Square pixels.
  segment.bytes({0, 0});           // No thumbnail.
}

void write_quant_table(int id, const QuantTable& table, std::vector<std::uint8_t>& out) {
  SegmentWriter segment(out, marker::dqt);
  segment.bytes({id});
  segment.range(table);
}

void write_frame_header(const Frame& frame, std::vector<std::uint8_t>& out) {
  SegmentWriter segment(out, marker::sof0);
  segment.bytes({8});
  segment.word(frame.size.height);
  segment.word(frame.size.width);
  segment.bytes({frame.components.size()});
  for (int index = 0; const Component& component : frame.components) {
    const Size factors = component.factors;
    segment.bytes({component.id, factors.width << 4 | factors.height, table_of(index++)});
  }
}

void write_huffman_table(int class_and_id, const HuffmanSpec& spec,
                         std::vector<std::uint8_t>& out) {
  SegmentWriter segment(out, marker::dht);
  segment.bytes({class_and_id});
  segment.range(spec.counts);
  segment.range(std::span(spec.symbols).first(spec.symbol_count()));
}

}  // namespace

void write_frame_headers(const Frame& frame, std::vector<std::uint8_t>& out) {
  out.insert(out.end(), {0xFF, marker::soi});
  write_jfif(out);
  for (int id = 0; id <= table_of(frame.components.size() - 1); ++id) {
    write_quant_table(id, frame.components[id].quant, out);
  }
  write_frame_header(frame, out);
}

void write_huffman_tables(const Scan& scan, std::vector<std::uint8_t>& out) {
  for (int written = -1; const Scan::Member& member : scan.members) {
    if (table_of(member.component) == written) continue;
    written = table_of(member.component);
    write_huffman_table(0x00 | written, member.dc, out);
    write_huffman_table(0x10 | written, member.ac, out);
  }
}

void write_scan_header(const Frame& frame, const Scan& scan, std::vector<std::uint8_t>& out) {
  const bool is_first = scan.members[0].component == 0;
  if (is_first && scan.restart_interval != 0) {
    SegmentWriter(out, marker::dri).word(scan.restart_interval);
  }
  SegmentWriter segment(out, marker::sos);
  segment.bytes({scan.members.size()});
  for (const Scan::Member& member : scan.members) {
    segment.bytes({frame.components[member.component].id, table_of(member.component) * 0x11});
  }
  segment.bytes({0, 63, 0});  // All coefficients, at full precision.
}

void write_headers_before(const Frame& frame, const Scan& scan, bool has_own_tables,
                          std::vector<std::uint8_t>& out) {
  const int first_component = scan.members[0].component;
  if (first_component == 0) write_frame_headers(frame, out);
  if (first_component < 2 || has_own_tables) write_huffman_tables(scan, out);
  write_scan_header(frame, scan, out);
}

}  // namespace gpujpeg::syntax
