#include "codec/syntax/parser.hpp"

#include <bitset>

#include "codec/failure.hpp"
#include "codec/syntax/markers.hpp"

namespace gpujpeg::syntax {
namespace {

constexpr int table_slots = 4;

template <typename Table>
using TableSlots = std::array<std::optional<Table>, table_slots>;

template <typename... Parts>
[[noreturn]] void corrupt(const Parts&... parts) {
  fail(ErrorKind::corrupt, "the JPEG ", parts...);
}

template <typename... Parts>
[[noreturn]] void unsupported(const Parts&... parts) {
  fail(ErrorKind::unsupported, parts..., " is not supported");
}

// The coding process that a marker announces, if it is one that is refused.
const char* other_process(std::uint8_t code) {
  switch (code) {
    // clang-format off
    case 0xC3: case 0xCB:                        return "lossless JPEG";
    case 0xC5: case 0xC6: case 0xC7:
    case 0xCD: case 0xCE: case 0xCF: case 0xDE:  return "hierarchical JPEG";
    case 0xF7:                                   return "JPEG-LS";
    default:                                     return nullptr;
      // clang-format on
  }
}

int checked_slot(int id, const char* kind) {
  if (id >= table_slots) corrupt("names ", kind, " table ", id, ", but the last is 3");
  return id;
}

template <typename Table>
const Table& defined_table(const TableSlots<Table>& slots, int id, const char* kind) {
  if (!slots[checked_slot(id, kind)]) corrupt("uses ", kind, " table ", id, " without defining it");
  return *slots[id];
}

// No code may be all ones, since ones pad the last byte of a restart interval.
const HuffmanSpec& checked_code(const HuffmanSpec& spec, int largest_symbol) {
  spec.for_each_code([&](int symbol, std::uint32_t code, int bits) {
    if (code + 1 >= 1U << bits) corrupt("has a Huffman table with too many codes");
    if (symbol > largest_symbol) corrupt("has a DC Huffman table with the symbol ", symbol);
  });
  return spec;
}

class Parser {
 public:
  explicit Parser(Bytes jpeg) : reader_(jpeg) {
    // Motion-JPEG often leaves the standard tables out.
    for (int id = 0; const TableFor use : {TableFor::luma, TableFor::chroma}) {
      dc_[id] = standard_dc_table(use);
      ac_[id++] = standard_ac_table(use);
    }
  }

  ParsedJpeg parse(Reach reach) {
    read_to_scan();
    parsed_.meaning = hints_.decide(parsed_.frame);
    parsed_.header = hints_.header();
    try {
      while (reach == Reach::all_scans && parsed_.coding == Coding::sequential &&
             static_cast<int>(scanned_.count()) < parsed_.frame.components.size()) {
        parsed_.scans[parsed_.scans.size() - 1].data = reader_.skip_scan();
        read_to_scan();
      }
    } catch (const Error& error) {
      parsed_.later_fault = error;
    }
    return parsed_;
  }

 private:
  void read_to_scan() {
    Segment segment = reader_.next();
    for (; segment.marker() != marker::sos; segment = reader_.next()) read(segment);
    read_scan_header(segment);
  }

  void read(Segment& segment) {
    switch (segment.marker()) {
      case marker::sof0:
      case marker::sof1:
        return read_frame_header(segment, Coding::sequential);
      case marker::sof2:
        return read_frame_header(segment, Coding::progressive);
      case marker::sof9:
      case marker::sof10:
        return read_frame_header(segment, Coding::arithmetic);
      case marker::dqt:
        return read_quant_tables(segment);
      case marker::dht:
        return read_huffman_tables(segment);
      case marker::dri:
        restart_interval_ = segment.word();
        return segment.expect_end();
      case marker::soi:
        corrupt("has a second SOI marker within its headers");
      case marker::eoi:
        fail(ErrorKind::truncated, "the JPEG ends before it has a scan for each component");
      case marker::tem:
      case marker::dac:
      case marker::dnl:
        return;
      default:
        if (marker::holds_metadata(segment.marker())) return hints_.read(segment);
        if (marker::is_restart(segment.marker())) return;
        const char* process = other_process(segment.marker());
        if (process != nullptr && parsed_.scans.size() == 0) unsupported(process);
        corrupt("has the stray marker FF", std::hex, std::uppercase, int{segment.marker()});
    }
  }

  void read_frame_header(Segment& segment, Coding coding) {
    Frame& frame = parsed_.frame;
    if (frame.components.size() != 0) corrupt("has two frame headers");
    parsed_.coding = coding;
    if (const int precision = segment.byte(); precision != 8) unsupported(precision, "-bit JPEG");
    frame.size.height = segment.word();
    frame.size.width = segment.word();
    const int count = segment.byte();
    if (frame.size.width == 0 || count == 0) corrupt("has an empty frame");
    if (frame.size.height == 0) unsupported("a JPEG that gives its height in a DNL marker");
    if (count == 2 || count > 4) unsupported("a JPEG with ", count, " components");

    for (int index = 0; index < count; ++index) {
      Component& component = frame.components.add({.id = segment.byte()});
      const auto [across, down] = segment.nibbles();
      if (std::min(across, down) < 1 || std::max(across, down) > 4) {
        corrupt("has the sampling factors ", across, "x", down);
      }
      // The factors of a lone component mean nothing (T.81 A.2.2).
      if (count > 1) component.factors = {across, down};
      quant_ids_[index] = segment.byte();
    }
    segment.expect_end();

    const Size largest = frame.largest_factors();
    for (const Component& component : frame.components) {
      if (largest.width % component.factors.width + largest.height % component.factors.height !=
          0) {
        unsupported("a JPEG with fractional subsampling");
      }
    }
  }

  void read_quant_tables(Segment& segment) {
    while (segment.bytes_left() > 0) {
      const auto [is_wide, id] = segment.nibbles();
      for (auto& step : quant_[checked_slot(id, "quantisation")].emplace()) {
        step = is_wide != 0 ? segment.word() : segment.byte();
      }
    }
  }

  void read_huffman_tables(Segment& segment) {
    while (segment.bytes_left() > 0) {
      const auto [table_class, id] = segment.nibbles();
      if (table_class > 1) corrupt("has a Huffman table of class ", table_class);
      HuffmanSpec& spec = (table_class == 0 ? dc_ : ac_)[checked_slot(id, "Huffman")].emplace();
      std::ranges::copy(segment.bytes(spec.counts.size()), spec.counts.begin());
      if (spec.symbol_count() > 256) corrupt("has a Huffman table with more than 256 symbols");
      std::ranges::copy(segment.bytes(spec.symbol_count()), spec.symbols.begin());
    }
  }

  void read_scan_header(Segment& segment) {
    Frame& frame = parsed_.frame;
    if (frame.components.size() == 0) corrupt("has a scan before its frame header");
    const int count = segment.byte();
    if (count == 0) corrupt("has a scan of no components");
    Scan scan{.restart_interval = restart_interval_, .data = reader_.rest()};
    for (int left = count; left > 0; --left) {
      const int index = take_component(segment.byte());
      Scan::Member& member = scan.members.add({.component = index});
      const auto [dc_id, ac_id] = segment.nibbles();
      frame.components[index].quant = defined_table(quant_, quant_ids_[index], "quantisation");
      if (parsed_.coding != Coding::sequential) continue;
      member.dc = checked_code(defined_table(dc_, dc_id, "DC Huffman"), 15);
      member.ac = checked_code(defined_table(ac_, ac_id, "AC Huffman"), 255);
    }
    segment.bytes(3);  // They matter to progressive scans only, and some cameras leave them zero.
    segment.expect_end();
    scan.lay_out(frame);
    if (scan.blocks_per_mcu() > cuda::max_blocks_per_mcu)
      corrupt("has more than 10 blocks in an MCU");
    parsed_.scans.add(scan);
  }

  // Some writers give all components one id, so this takes the first that has had no scan.
  int take_component(int id) {
    for (int index = 0; index < parsed_.frame.components.size(); ++index) {
      if (parsed_.frame.components[index].id != id || scanned_[index]) continue;
      scanned_.set(index);
      return index;
    }
    corrupt("has a scan whose components are not the frame's");
  }

  SegmentReader reader_;
  ParsedJpeg parsed_;
  ColorHints hints_;
  std::array<int, 4> quant_ids_{};
  std::bitset<4> scanned_;
  TableSlots<QuantTable> quant_;
  TableSlots<HuffmanSpec> dc_;
  TableSlots<HuffmanSpec> ac_;
  int restart_interval_ = 0;
};

}  // namespace

ParsedJpeg parse(Bytes jpeg, Reach reach) { return Parser(jpeg).parse(reach); }

}  // namespace gpujpeg::syntax
