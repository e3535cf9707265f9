#include "codec/syntax/parser.hpp"

#include <optional>

#include "codec/failure.hpp"
#include "codec/syntax/markers.hpp"

namespace gpujpeg::syntax {
namespace {

using namespace std::string_view_literals;

constexpr int table_slots = 4;
constexpr int max_blocks_per_mcu = 10;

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

// The coding process that a marker announces, if it is not sequential Huffman coding.
const char* other_process(std::uint8_t code) {
  switch (code) {
    // clang-format off
    case 0xC2:                                   return "progressive JPEG";
    case 0xC9: case 0xCA:                        return "arithmetic-coded JPEG";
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

  ParsedJpeg parse() {
    Segment segment = reader_.next();
    for (; segment.marker() != marker::sos; segment = reader_.next()) read(segment);
    read_scan_header(segment);
    if (is_rgb()) unsupported("a JPEG with RGB components");
    return {frame_, reader_.rest()};
  }

 private:
  void read(Segment& segment) {
    switch (segment.marker()) {
      case marker::sof0:
      case marker::sof1:
        return read_frame_header(segment);
      case marker::dqt:
        return read_quant_tables(segment);
      case marker::dht:
        return read_huffman_tables(segment);
      case marker::dri:
        frame_.restart_interval = segment.word();
        return segment.expect_end();
      case marker::app0:
        has_jfif_ |= segment.starts_with("JFIF\0"sv) && segment.bytes_left() >= 14;
        return;
      case marker::app14:
        if (segment.starts_with("Adobe") && segment.bytes_left() >= 12) {
          adobe_transform_ = segment.bytes(12).back();
        }
        return;
      case marker::soi:
        corrupt("has a second SOI marker within its headers");
      case marker::eoi:
        corrupt("ends without a scan");
      default:
        if (const char* process = other_process(segment.marker())) unsupported(process);
    }
  }

  void read_frame_header(Segment& segment) {
    if (frame_.component_count != 0) corrupt("has two frame headers");
    if (const int precision = segment.byte(); precision != 8) unsupported(precision, "-bit JPEG");
    frame_.height = segment.word();
    frame_.width = segment.word();
    const int count = segment.byte();
    if (frame_.width == 0 || count == 0) corrupt("has an empty frame");
    if (frame_.height == 0) unsupported("a JPEG that gives its height in a DNL marker");
    if (count != 1 && count != 3) unsupported("a JPEG with ", count, " components");

    frame_.component_count = count;
    for (int index = 0; index < count; ++index) {
      Component& component = frame_.component_slots[index];
      component.id = segment.byte();
      const auto [across, down] = segment.nibbles();
      if (std::min(across, down) < 1 || std::max(across, down) > 4) {
        corrupt("has the sampling factors ", across, "x", down);
      }
      // The factors of a lone component mean nothing (T.81 A.2.2).
      if (count > 1) component.blocks_per_mcu = {across, down};
      quant_ids_[index] = segment.byte();
    }
    segment.expect_end();
    check_sampling();
  }

  void check_sampling() const {
    if (frame_.blocks_per_mcu() > max_blocks_per_mcu) corrupt("has more than 10 blocks in an MCU");
    const Size largest = frame_.mcu_blocks();
    for (const Component& component : frame_.components()) {
      const Size own = component.blocks_per_mcu;
      if (largest.width % own.width != 0 || largest.height % own.height != 0) {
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
    if (frame_.component_count == 0) corrupt("has a scan before its frame header");
    const int count = segment.byte();
    if (count == 0 || count > frame_.component_count)
      corrupt("has a scan of ", count, " components");
    if (count < frame_.component_count) unsupported("a JPEG with more than one scan");
    for (int index = 0; index < count; ++index) {
      Component& component = frame_.component_slots[index];
      if (segment.byte() != component.id)
        corrupt("has a scan whose components are not the frame's");
      const auto [dc_id, ac_id] = segment.nibbles();
      component.quant = defined_table(quant_, quant_ids_[index], "quantisation");
      component.dc = checked_code(defined_table(dc_, dc_id, "DC Huffman"), 15);
      component.ac = checked_code(defined_table(ac_, ac_id, "AC Huffman"), 255);
    }
    segment.bytes(3);  // They matter to progressive scans only, and some cameras leave them zero.
    segment.expect_end();
  }

  // libjpeg's order of evidence: JFIF, then Adobe, then the component ids.
  bool is_rgb() const {
    if (frame_.component_count != 3 || has_jfif_) return false;
    if (adobe_transform_) return adobe_transform_ == 0;
    return std::ranges::equal(frame_.components(), "RGB"sv, {}, &Component::id);
  }

  SegmentReader reader_;
  Frame frame_;
  std::array<int, 3> quant_ids_{};
  TableSlots<QuantTable> quant_;
  TableSlots<HuffmanSpec> dc_;
  TableSlots<HuffmanSpec> ac_;
  bool has_jfif_ = false;
  std::optional<int> adobe_transform_;
};

}  // namespace

ParsedJpeg parse(Bytes jpeg) { return Parser(jpeg).parse(); }

}  // namespace gpujpeg::syntax
