#include "codec/syntax/writer.hpp"

#include "codec/syntax/markers.hpp"
#include "codec/syntax/segment_writer.hpp"

namespace gpujpeg::syntax {
namespace {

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
    segment.bytes({component.id, factors.width << 4 | factors.height, frame.table_of(index++)});
  }
}

void write_huffman_table(int class_and_id, const HuffmanSpec& spec,
                         std::vector<std::uint8_t>& out) {
  SegmentWriter segment(out, marker::dht);
  segment.bytes({class_and_id});
  segment.range(spec.counts);
  segment.range(std::span(spec.symbols).first(spec.symbol_count()));
}

bool is_first_with_its_table(const Frame& frame, int component) {
  return component == 0 || (component == 1 && !frame.shares_one_table);
}

void write_huffman_tables(const Frame& frame, const Scan& scan, bool has_own_tables,
                          std::vector<std::uint8_t>& out) {
  for (const Scan::Member& member : scan.members) {
    const bool starts_own = has_own_tables && &member == scan.members.begin();
    if (!starts_own && !is_first_with_its_table(frame, member.component)) continue;
    write_huffman_table(0x00 | frame.table_of(member.component), member.dc, out);
    write_huffman_table(0x10 | frame.table_of(member.component), member.ac, out);
  }
}

void write_scan_header(const Frame& frame, const Scan& scan, std::vector<std::uint8_t>& out) {
  SegmentWriter segment(out, marker::sos);
  segment.bytes({scan.members.size()});
  for (const Scan::Member& member : scan.members) {
    segment.bytes({frame.components[member.component].id, frame.table_of(member.component) * 0x11});
  }
  segment.bytes({0, 63, 0});  // All coefficients, at full precision.
}

}  // namespace

void write_frame_headers(const Metadata& metadata, const Frame& frame,
                         std::vector<std::uint8_t>& out) {
  write_metadata(metadata, frame, out);
  for (int index = 0; index < frame.components.size(); ++index) {
    if (is_first_with_its_table(frame, index))
      write_quant_table(frame.table_of(index), frame.components[index].quant, out);
  }
  write_frame_header(frame, out);
}

void write_scan_headers(const Frame& frame, const Scan& scan, bool has_own_tables,
                        std::vector<std::uint8_t>& out) {
  write_huffman_tables(frame, scan, has_own_tables, out);
  if (scan.members[0].component == 0 && scan.restart_interval != 0) {
    SegmentWriter(out, marker::dri).word(scan.restart_interval);
  }
  write_scan_header(frame, scan, out);
}

}  // namespace gpujpeg::syntax
