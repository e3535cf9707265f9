#include "framing.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "gpujpeg/decoder.hpp"

namespace gpujpeg::plugin {
namespace {

using Bytes = std::span<const std::uint8_t>;
using Role = Splitter::Role;

bool starts_with_soi(Bytes bytes) {
  return bytes.size() >= 2 && std::ranges::equal(bytes.first(2), std::array{0xFF, 0xD8});
}

bool ends_with_eoi(Bytes bytes) {
  return bytes.size() >= 2 && std::ranges::equal(bytes.last(2), std::array{0xFF, 0xD9});
}

}  // namespace

void Framing::follow_caps(const GstCaps* caps) {
  const GstStructure* structure = gst_caps_get_structure(caps, 0);
  gboolean parsed = FALSE;
  parsed_.reset();
  if (gst_structure_get_boolean(structure, "parsed", &parsed)) parsed_ = parsed;
  sized_ = gst_structure_has_field(structure, "height");
  update_mode();
}

void Framing::follow_segment(const GstSegment& segment) {
  timed_ = segment.format == GST_FORMAT_TIME;
  reversed_ = segment.rate < 0;
  update_mode();
}

Framing::Mode Framing::wanted_mode() const {
  if (parsed_) return *parsed_ ? Mode::frames : Mode::bytes;
  if (!timed_) return Mode::bytes;
  return sized_ || reversed_ ? Mode::frames : Mode::either;
}

void Framing::update_mode() {
  const Mode wanted = wanted_mode();
  // An event has no flow to return. If this one is bad, so will be that of the next buffer.
  if (wanted == Mode::frames) end_frame();
  mode_ = wanted;
  gst_video_decoder_set_packetized(base_, mode_ == Mode::frames);
}

std::optional<Splitter::Piece> Framing::next_piece(GstAdapter* input) {
  const gsize available = gst_adapter_available(input);
  if (available == 0) return std::nullopt;
  // One buffer at a time, so that the adapter never merges more than a few bytes.
  const gsize size =
      std::min(available, std::max(gst_adapter_available_fast(input), Splitter::lookahead_bytes));
  const auto* data = static_cast<const std::uint8_t*>(gst_adapter_map(input, size));
  if (!data) return Splitter::Piece{Role::filler, size};
  const Bytes bytes(data, size);

  const bool opens = mode_ == Mode::either && progress_.at_buffer_start &&
                     !progress_.splitter.in_frame() && starts_with_soi(bytes);
  // The probe tells a frame's EOI from its thumbnail's. A source that follows one open frame
  // with the next pads its frames or leaves EOI out, and is not waited for again.
  const bool whole =
      opens && (progress_.after_open_frame || (ends_with_eoi(bytes) && probe(bytes, UINT64_MAX)));
  const std::optional<Splitter::Piece> piece =
      whole ? Splitter::Piece{Role::last_part, size} : progress_.splitter.next(bytes);

  // An empty piece ends the frame before, and these bytes are then looked at again.
  if (!piece || piece->size > 0) {
    if (progress_.at_buffer_start) progress_.after_open_frame = opens && !ends_with_eoi(bytes);
    progress_.at_buffer_start = piece && piece->size == available;
  }
  gst_adapter_unmap(input);
  return piece;
}

GstFlowReturn Framing::parse(GstAdapter* input, bool at_end) {
  std::optional<Splitter::Piece> piece = next_piece(input);
  if (!piece && at_end) {
    piece = {progress_.splitter.in_frame() ? Role::part : Role::filler,
             gst_adapter_available(input)};
  }
  if (!piece) return GST_VIDEO_DECODER_FLOW_NEED_DATA;

  if (piece->role == Role::filler) {
    progress_.skipped_bytes += piece->size;
    gst_adapter_flush(input, piece->size);
    return GST_FLOW_OK;
  }
  // A remnant goes on as a frame too, to be counted as lost.
  gst_video_decoder_add_to_frame(base_, static_cast<int>(piece->size));
  return piece->role == Role::part ? GST_FLOW_OK : gst_video_decoder_have_frame(base_);
}

GstFlowReturn Framing::end_frame() {
  if (!progress_.splitter.in_frame()) return GST_FLOW_OK;
  flush();
  return gst_video_decoder_have_frame(base_);
}

}  // namespace gpujpeg::plugin
