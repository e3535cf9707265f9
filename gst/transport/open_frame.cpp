#include "gst/transport/open_frame.hpp"

#include <functional>
#include <string_view>

namespace gpujpeg::rtp {
namespace {

using Kind = OnvifPart::Kind;

constexpr std::size_t rtp_header_bytes = 12;
constexpr std::size_t extension_header_bytes = 4;

// An attachment is taken to hold a copy of its packet's header extension, and this much more.
constexpr std::size_t attachment_bytes = 256;
constexpr std::size_t max_attached_bytes = std::size_t{4} << 20;

std::uint32_t header_bytes_of(const Reassembler::Packet& packet, Bytes data) {
  const std::size_t extension =
      packet.extension.profile == 0 ? 0 : extension_header_bytes + packet.extension.data.size();
  return rtp_header_bytes + extension + packet.payload.size() - data.size();
}

std::size_t fingerprint_of(Bytes bytes) {
  return std::hash<std::string_view>{}({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace

ParsedPacket::ParsedPacket(const Reassembler::Packet& arrived, std::int64_t number)
    : packet(arrived),
      payload(parse_payload(packet.payload)),
      onvif(OnvifPart::of(packet.extension)),
      position{.number = number, .timestamp = packet.timestamp, .is_last = packet.marker} {
  if (payload) {
    const int field = payload->format.type_specific;
    if (field <= top_field) position.field = field;
    position.offset = payload->place.offset;
    position.end = position.offset + payload->data.size();
    // Only the first packet's counts, if a sender repeats it in all.
    if (onvif.kind == Kind::initial && position.offset != 0) onvif = {Kind::continuation};
    position.is_first = position.offset == 0 && onvif.kind != Kind::continuation;
    position.may_follow_headers = onvif.kind != Kind::initial;
    if (position.is_first) position.fingerprint = fingerprint_of(packet.payload);
  } else {
    position.has_offset = false;
  }
}

bool OpenFrame::add(const ParsedPacket& parsed) {
  const bool has_onvif_part = parsed.onvif.kind != Kind::none;
  if (has_onvif_part && !onvif.has_room_for(parsed.onvif)) return false;
  if (parsed.payload && !add_payload(parsed)) return false;
  if (has_onvif_part) onvif.add(parsed.position.number, parsed.onvif);
  if (parsed.packet.attachment) attach(parsed);
  if (parsed.position.number >= last.number) tag = parsed.packet.tag;
  include(parsed.position);
  ++packets;
  return true;
}

bool OpenFrame::add_payload(const ParsedPacket& parsed) {
  const Reassembler::Packet& packet = parsed.packet;
  const ParsedPayload& payload = *parsed.payload;
  if (format && !format->equals_but_for_q(payload.format)) return false;
  const bool tells_size = told_size != packet.size && payload.format.could_mean(packet.size);
  if (tells_size && told_size) return false;
  const Fragment fragment{payload.place, parsed.position.number,
                          header_bytes_of(packet, payload.data)};
  if (!fragments.add(fragment, payload.data, packet.marker)) return false;

  if (tells_size) {
    told_size = packet.size;
    labels = read_labels(packet.extension, packet.size);
  }
  if (!format || (payload.place.offset == 0 && parsed.position.number < first.number)) {
    format = payload.format;
  }
  if (payload.place.offset != 0 && (!later_q || payload.format.q != format->q)) {
    later_q = payload.format.q;
  }
  if (payload.tables.count > 0) {
    tables = payload.tables.read();
    table_count = payload.tables.count;
  }
  return true;
}

// The last packet's is kept in any case, since that is where most extensions are sent.
void OpenFrame::attach(const ParsedPacket& parsed) {
  const std::size_t bytes = attachment_bytes + parsed.packet.extension.data.size();
  if (attached_bytes_ + bytes > max_attached_bytes && (has_end || !parsed.packet.marker)) return;
  attached_bytes_ += bytes;
  attachments_.emplace_back(parsed.position.number, parsed.packet.attachment);
}

bool OpenFrame::is_complete() const {
  if (!has_whole_scan() && !(is_followed && is_unbroken())) return false;
  if (fragments.all().empty()) return true;
  return onvif.has_initial() ? onvif.is_whole_before(fragments.all().front().number) : has_start;
}

std::vector<Reassembler::Attachment> OpenFrame::take_attachments() {
  std::ranges::sort(attachments_, {}, [](const auto& each) { return each.first; });
  std::vector<Reassembler::Attachment> taken;
  taken.reserve(attachments_.size());
  for (auto& [number, attachment] : attachments_) taken.push_back(std::move(attachment));
  return taken;
}

}  // namespace gpujpeg::rtp
