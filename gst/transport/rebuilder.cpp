#include "gst/transport/rebuilder.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "codec/failure.hpp"
#include "codec/syntax/markers.hpp"
#include "codec/syntax/parser.hpp"
#include "codec/syntax/writer.hpp"
#include "gst/transport/field_joiner.hpp"
#include "gst/transport/filler.hpp"
#include "gst/transport/repair/offsets.hpp"

namespace gpujpeg::rtp {
namespace {

using Frame = Reassembler::Frame;

constexpr std::size_t usual_header_bytes = 1024;  // At most.

Status check_type(const Format& format) {
  if (format.has_layout()) return success;
  return error_of(ErrorKind::unsupported, "it is of type ", format.type,
                  ", which RFC 2435 does not define");
}

Error tables_missing() { return {ErrorKind::truncated, "its quantisation tables did not arrive"}; }

// Any size will do until the geometry is known.
Layout layout_of(const Format& format, const QuantTables& tables) {
  return {format, {cuda::block_side, cuda::block_side}, tables};
}

Result<syntax::ParsedJpeg> parse(const JpegHeaders& headers) {
  std::vector<std::uint8_t> bytes;
  headers.write(bytes);
  Result<syntax::ParsedJpeg> parsed = syntax::parse(bytes, syntax::Reach::first_scan);
  if (parsed) parsed->scans[0].data = {};
  return parsed;
}

bool has_one_scan(const syntax::ParsedJpeg& parsed) {
  return parsed.coding == Coding::sequential &&
         parsed.scans[0].members.size() == parsed.frame.components.size();
}

// Without a gap in them, since a file's headers may fill several packets.
Bytes start_of(Fragments& fragments) {
  const Bytes joined = fragments.join();
  const auto gap = std::ranges::adjacent_find(fragments.all(), std::not_fn(adjoin));
  return gap == fragments.all().end() ? joined : joined.first(gap->stored_at + gap->size);
}

Bytes missing_eoi(Bytes scan) {
  static constexpr std::array<std::uint8_t, 2> eoi{0xFF, syntax::marker::eoi};
  return scan.size() >= eoi.size() && std::ranges::equal(scan.last<2>(), eoi) ? Bytes() : eoi;
}

Buffer buffer_of(std::vector<std::uint8_t> bytes) {
  const auto owner = std::make_shared<std::vector<std::uint8_t>>(std::move(bytes));
  return {{owner, owner->data()}, owner->size()};
}

}  // namespace

/// What a frame's headers say, wherever they came from.
struct Rebuilder::Draft {
  Layout layout;
  Claim claim;
  Bytes data;  ///< From the start of the scan.
  Repairs repairs{};
  std::optional<JpegHeaders> headers{};  ///< None if the layout says it all.
  bool has_one_scan = true;              ///< Only then can it be measured or filled in.
  Bytes file_headers{};                  ///< Those that came before `data`.
  bool keeps_file_headers = false;
  /// It stands in for `data` if some of the scan was in a header extension.
  std::optional<std::vector<std::uint8_t>> spliced_data{};

  Bytes scan_data() const { return spliced_data ? Bytes(*spliced_data) : data; }

  void apply(const Geometry& geometry) {
    layout.resize(geometry.size);
    layout.scan.restart_interval = geometry.restart_interval;
    repairs.add(geometry.repairs);
    if (!headers) return;
    headers->set_size(geometry.size);
    headers->restart_interval = geometry.restart_interval;
  }

  void write_headers(std::vector<std::uint8_t>& out) const {
    if (headers) return headers->write(out);
    syntax::write_frame_headers({}, layout.frame, out);
    syntax::write_scan_headers(layout.frame, layout.scan, false, out);
  }
};

Result<Frame> Rebuilder::rebuild(OpenFrame& frame, Wholeness wholeness) {
  Result<Draft> draft = draft_of(frame, wholeness != Wholeness::broken);
  GPUJPEG_TRY(draft);
  bool is_whole = wholeness == Wholeness::whole;
  if (wholeness == Wholeness::unproven) {
    is_whole = draft->has_one_scan
                   ? geometry_.is_whole(draft->claim, draft->layout.scan, draft->scan_data())
                   : frame.is_followed;
  }
  Frame out{{}, {}, {}, frame.timestamp(), frame.tag};
  GPUJPEG_TRY(is_whole ? write_whole(*draft, frame.fragments, out)
                       : write_broken(*draft, frame, out));
  out.size = draft->layout.size();
  out.repairs = draft->repairs;
  if (offsets_count_headers(frame.fragments)) out.repairs.add(Repair::offsets_count_headers);
  out.labels = frame.labels;
  out.labels.compact_rungs = {};
  out.attachments = frame.take_attachments();
  return out;
}

Result<Rebuilder::Draft> Rebuilder::draft_of(OpenFrame& frame, bool is_whole) {
  if (!frame.format) return Error{ErrorKind::truncated, "its packets are empty"};
  Bytes data = frame.fragments.join();
  if (frame.eoi.has_found()) data = data.first(std::min(data.size(), frame.eoi.bytes));

  // A sender that announces its files may change to another type at any frame.
  const bool is_file = frame.format->type == type_file;
  if (frame.fragments.has_start() ? find_file_start(data).has_value()
                                  : is_file || (file_headers_ && !announces_files_)) {
    announces_files_ = is_file;
    return draft_from_file(frame, is_whole ? data : start_of(frame.fragments));
  }
  file_headers_.reset();
  if (onvif_.applies_to(frame.onvif, frame.fragments, frame.has_start)) {
    return draft_from_onvif(frame, data, is_whole);
  }
  onvif_.forget();
  return draft_from_rtp(frame, data);
}

std::optional<QuantTables> Rebuilder::tables_of(const OpenFrame& frame, Repairs& repairs) {
  const int q = changing_q_.q_of(frame, repairs);
  std::optional<QuantTables> tables = frame.tables;
  if (const auto known = known_tables_.find(q); !tables && known != known_tables_.end()) {
    tables = known->second;
  } else {
    if (q < first_table_q) tables = QuantTables::scaled(std::clamp(q, 1, max_scaled_q));
    if (tables && q != changing_q) known_tables_[q] = *tables;
  }
  const bool is_second = FieldJoiner::is_field(frame) && !FieldJoiner::is_first(frame);
  if (const int rung = frame.labels.compact_rungs[is_second ? 1 : 0]; !tables && rung != 0)
    tables = QuantTables::compact({rung});
  if (frame.table_count == 1) repairs.add(Repair::one_table);
  if (tables && tables->cr != tables->cb) repairs.add(Repair::three_tables);
  return tables;
}

Result<Rebuilder::Draft> Rebuilder::draft_from_rtp(const OpenFrame& frame, Bytes data) {
  GPUJPEG_TRY(check_type(*frame.format));
  Repairs repairs;
  const std::optional<QuantTables> tables = tables_of(frame, repairs);
  if (!tables) return tables_missing();
  plain_tables_ = tables;
  derived_format_ = frame.format;
  const Layout layout = layout_of(*frame.format, *tables);
  Draft draft{layout, Claim::of(*frame.format, frame.told_size, layout), data, repairs};
  if (tables->cr != tables->cb || !tables->fit_bytes()) draft.headers = JpegHeaders::of(layout);
  return draft;
}

Result<Rebuilder::Draft> Rebuilder::draft_from_onvif(const OpenFrame& frame, Bytes data,
                                                     bool is_whole) {
  Format format = *frame.format;
  if (format.size() == PictureSize{} && !frame.told_size && derived_format_) {
    format.type = derived_format_->type;
    format.width_blocks = derived_format_->width_blocks;
    format.height_blocks = derived_format_->height_blocks;
  }
  Repairs repairs;
  const std::optional<QuantTables> tables =
      format.q == 0 ? plain_tables_ : tables_of(frame, repairs);
  JpegHeaders standard = JpegHeaders::of(layout_of(format, tables.value_or(QuantTables{})));
  if (!tables) standard.quant = {};
  Result<OnvifReader::Reading> reading =
      onvif_.read(frame.onvif, frame.fragments, is_whole, format, standard);
  GPUJPEG_TRY(reading);
  derived_format_ = reading->states_size ? std::nullopt : std::optional(format);
  if (!reading->states_size) GPUJPEG_TRY(check_type(format));
  if (!reading->headers.has_quant_tables()) return tables_missing();

  const Result<syntax::ParsedJpeg> parsed = parse(reading->headers);
  GPUJPEG_TRY(parsed);
  const Layout layout(parsed->frame, parsed->scans[0]);
  // One table is all that a grey frame needs, and the extension may have the others.
  if (repairs.has(Repair::one_table) &&
      (layout.frame.components.size() == 1 || reading->headers.quant[1] != standard.quant[1])) {
    repairs.remove(Repair::one_table);
  }
  return Draft{.layout = layout,
               .claim = reading->states_size ? Claim::certain(layout)
                                             : Claim::of(format, frame.told_size, layout),
               .data = data,
               .repairs = repairs,
               .headers = std::move(reading->headers),
               .has_one_scan = has_one_scan(*parsed),
               .spliced_data = std::move(reading->scan)};
}

Result<Rebuilder::Draft> Rebuilder::draft_from_file(const OpenFrame& frame, Bytes data) {
  if (!frame.fragments.has_start()) {
    return Error{ErrorKind::truncated, "the packet with its JPEG headers did not arrive"};
  }
  if (!file_headers_) file_headers_.emplace();
  const Bytes payload = data;
  const std::size_t stray_bytes = find_file_start(payload).value_or(0);
  const Bytes file = data = payload.subspan(stray_bytes);
  Result<JpegHeaders> headers = JpegHeaders::read(data);
  GPUJPEG_TRY(headers);
  // Tables stay in force until new ones come (T.81 B.4).
  const bool lacks_quant = !headers->has_quant_tables();
  const bool lacks_huffman = !headers->has_huffman_tables();
  if (lacks_quant) headers->inherit_quant_tables(*file_headers_);
  if (lacks_huffman) headers->inherit_huffman_tables(*file_headers_);
  const bool is_abbreviated = lacks_quant || (lacks_huffman && headers->has_huffman_tables());
  const Result<syntax::ParsedJpeg> parsed =
      is_abbreviated ? parse(*headers) : syntax::parse(file, syntax::Reach::first_scan);
  GPUJPEG_TRY(parsed);
  file_headers_ = *headers;
  const Layout layout(parsed->frame, parsed->scans[0]);
  Draft draft{.layout = layout,
              .claim = Claim::certain(layout),
              .data = data,
              .headers = *std::move(headers),
              .has_one_scan = has_one_scan(*parsed),
              .file_headers = payload.first(payload.size() - data.size()),
              .keeps_file_headers = !is_abbreviated && stray_bytes == 0};
  if (!announces_files_) draft.repairs.add(Repair::whole_file);
  return draft;
}

Status Rebuilder::write_whole(Draft& draft, Fragments& fragments, Frame& out) {
  const Bytes data = draft.scan_data();
  if (data.empty()) return Error{ErrorKind::truncated, "its packets are empty"};
  std::vector<std::uint8_t> written;
  if (!draft.keeps_file_headers) {
    const Result<Geometry> geometry = draft.has_one_scan
                                          ? geometry_.of_whole(draft.claim, draft.layout.scan, data)
                                          : GeometryCheck::unmeasured(draft.claim);
    GPUJPEG_TRY(geometry);
    draft.apply(*geometry);
    written.reserve(usual_header_bytes);
    draft.write_headers(written);
  }
  const Bytes eoi = missing_eoi(data);
  if (draft.spliced_data || (!draft.file_headers.empty() && !draft.keeps_file_headers)) {
    for (const Bytes part : {data, eoi}) written.insert(written.end(), part.begin(), part.end());
    out.jpeg = buffer_of(std::move(written));
  } else {
    out.jpeg = fragments.take(written, draft.file_headers.size() + data.size(), eoi);
  }
  return success;
}

Status Rebuilder::write_broken(Draft& draft, OpenFrame& frame, Frame& out) {
  if (!draft.has_one_scan || draft.spliced_data) {
    return Error{ErrorKind::truncated, "packets are missing, and it is not one plain scan"};
  }
  if (draft.headers) {
    draft.headers->add_codes_for_grey();
    const Result<syntax::ParsedJpeg> parsed = parse(*draft.headers);
    GPUJPEG_TRY(parsed);
    draft.layout.scan = parsed->scans[0];
  }
  const Result<Geometry> geometry =
      geometry_.of_broken(draft.claim, frame.fragments, frame.has_end);
  GPUJPEG_TRY(geometry);
  draft.apply(*geometry);
  std::vector<std::uint8_t> written;
  written.reserve(usual_header_bytes + frame.fragments.join().size() * 9 / 8);
  draft.write_headers(written);
  Result<std::vector<int>> lost =
      write_with_filler(frame.fragments, draft.file_headers.size(), draft.layout, written);
  GPUJPEG_TRY(lost);
  out.jpeg = buffer_of(std::move(written));
  out.lost_intervals = *std::move(lost);
  return success;
}

}  // namespace gpujpeg::rtp
