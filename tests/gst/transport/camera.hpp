// An RTP sender with the habits of real ones, good and bad. It shares no code with the product.
#pragma once

#include <algorithm>

#include "gst/transport/rtp.hpp"
#include "tests/support/picture.hpp"

namespace gpujpeg::test {

struct RtpPacket {
  rtp::Reassembler::Packet header;
  Bytes payload;
  std::size_t data_bytes = 0;
  Bytes extension{};

  /// It refers to this one's bytes.
  rtp::Reassembler::Packet view() const {
    rtp::Reassembler::Packet whole = header;
    whole.payload = payload;
    whole.extension.data = extension;
    return whole;
  }

  int q() const { return payload[5]; }
  std::size_t offset() const { return payload[1] << 16 | payload[2] << 8 | payload[3]; }
  std::size_t end() const { return offset() + data_bytes; }
  bool starts_chunk() const { return (payload[10] & 0x80) != 0; }
  bool ends_chunk() const { return (payload[10] & 0x40) != 0; }
  std::size_t count() const { return (payload[10] & 0x3F) << 8 | payload[11]; }
};
using RtpPackets = std::vector<RtpPacket>;

inline constexpr std::size_t size_element_bytes = 8;  ///< With its padding.

inline constexpr std::uint8_t sof0 = 0xC0, sof1 = 0xC1, dht = 0xC4, sos = 0xDA, dqt = 0xDB,
                              dri = 0xDD;

inline void append(Bytes& out, std::span<const std::uint8_t> bytes) {
  out.insert(out.end(), bytes.begin(), bytes.end());
}

/// As our own senders make them. `next` is the first one's header, and is moved on past the last.
inline RtpPackets packets_of(const rtp::Packetizer::Frame& frame, rtp::Reassembler::Packet& next) {
  RtpPackets packets;
  for (const auto& [size, payloads] : frame.pictures) {
    for (const auto& [headers, data] : payloads) {
      RtpPacket& packet = packets.emplace_back(RtpPacket{next, {}, data.size()});
      for (const auto part : {headers, data}) append(packet.payload, part);
      packet.header.size = size;
      ++next.sequence;
      if (frame.labels.empty()) continue;
      packet.header.extension.profile = rtp::HeaderExtension::one_byte_profile;
      for (const int byte :
           {0xE3, size.width >> 8, size.width, size.height >> 8, size.height, 0, 0, 0})
        packet.extension.push_back(byte);
      append(packet.extension, frame.labels);
    }
    packets.back().header.marker = true;
  }
  return packets;
}

/// A JPEG cut into its segments, up to the first SOS, and the rest.
struct JpegParts {
  struct Segment {
    std::uint8_t marker;
    Bytes fields;
  };

  explicit JpegParts(const Bytes& jpeg) {
    auto at = jpeg.begin() + 2;
    for (; segments.empty() || segments.back().marker != sos; at += 2 + (at[2] << 8 | at[3])) {
      segments.push_back({at[1], {at + 4, at + 2 + (at[2] << 8 | at[3])}});
    }
    scan.assign(at, jpeg.end());
  }

  /// The first with this marker, or null.
  Segment* find(std::uint8_t marker) {
    const auto found = std::ranges::find(segments, marker, &Segment::marker);
    return found == segments.end() ? nullptr : &*found;
  }

  /// Those with these markers, or with none named all.
  Bytes written(const Bytes& markers = {}) const {
    Bytes out;
    for (const auto& [marker, fields] : segments) {
      if (!markers.empty() && std::ranges::count(markers, marker) == 0) continue;
      const std::size_t length = fields.size() + 2;
      append(out, Bytes{0xFF, marker, std::uint8_t(length >> 8), std::uint8_t(length)});
      append(out, fields);
    }
    return out;
  }

  Bytes file() const {
    Bytes out{0xFF, 0xD8};
    append(out, written());
    append(out, scan);
    return out;
  }

  std::vector<Segment> segments;
  Bytes scan;
};

inline Bytes with_third_table(const Bytes& jpeg) {
  JpegParts parts(jpeg);
  parts.find(sof0)->fields.back() = 2;
  Bytes table(65, 3);
  table[0] = 2;
  parts.segments.insert(parts.segments.end() - 1, {dqt, table});
  return parts.file();
}

inline Bytes with_16_bit_table(const Bytes& jpeg) {
  JpegParts parts(jpeg);
  Bytes wide{0x10};
  for (const std::uint8_t step : std::span(parts.find(dqt)->fields).subspan(1)) {
    append(wide, Bytes{wide.size() > 120, step});
  }
  parts.find(dqt)->fields = wide;
  parts.find(sof0)->marker = sof1;
  return parts.file();
}

struct Habits {
  enum class Offsets { right, count_tables, count_all_headers, count_file_headers };

  int q = 255;
  int later_q = 0;  ///< For all packets but the first, unless it is 0.
  int tables = 3;   ///< At most.
  Offsets offsets = Offsets::right;
  bool sends_file = false;
  bool rounds_down = false;
  bool tells_size = false;  ///< As caps do.
  bool sets_marker = true;
  bool sends_eoi = true;
  int padding_bytes = 0;
  bool announces_restarts = true;
  bool cuts_at_restarts = true;
  std::optional<Bytes> onvif{};      ///< The markers of the segments in ONVIF's extension.
  std::size_t onvif_part_bytes = 0;  ///< If not 0, they go ahead of the data in parts so long.
  std::size_t packet_bytes = 200;
};

class Camera {
 public:
  explicit Camera(Habits its_habits = {}) : habits(std::move(its_habits)) {}

  /// Each packet's tag is the number of its frame.
  RtpPackets send(const Bytes& jpeg) {
    JpegParts parts(jpeg);
    Bytes data = habits.sends_file ? jpeg : parts.scan;
    const std::size_t scan_start = data.size() - parts.scan.size();
    if (!habits.sends_eoi) data.resize(data.size() - 2);
    const bool is_aligned = announces_restarts(parts) && habits.cuts_at_restarts;
    std::vector<std::size_t> ends;
    for (std::size_t at = scan_start + 2; is_aligned && at < data.size(); ++at) {
      if (data[at - 2] == 0xFF && (data[at - 1] & 0xF8) == 0xD0) ends.push_back(at);
    }
    data.resize(data.size() + habits.padding_bytes);
    ends.push_back(data.size());

    RtpPackets packets;
    std::size_t skew = 0;
    for (std::size_t chunk = 0, at = 0; chunk < ends.size(); ++chunk) {
      for (const std::size_t start = at; at < ends[chunk];) {
        const std::size_t end = std::min(at + habits.packet_bytes, ends[chunk]);
        const int flags = (at == start) << 15 | (end == ends[chunk]) << 14;
        Bytes payload = headers_for(parts, at + skew, is_aligned ? flags | chunk : 0xFFFF);
        skew += counted_bytes(parts, payload.size(), at == 0);
        append(payload, std::span(data).first(end).subspan(at));
        packets.push_back({next, payload, end - at});
        at = end;
      }
    }
    if (habits.onvif) add_onvif(parts, packets);
    for (RtpPacket& packet : packets) {
      packet.header.sequence = next.sequence++;
      if (habits.tells_size) packet.header.size = size_of(parts);
    }
    packets.back().header.marker = habits.sets_marker;
    next.timestamp += frame_ticks;
    ++next.tag;
    return packets;
  }

  Habits habits;
  rtp::Reassembler::Packet next{.ssrc = 1, .sequence = 65500, .timestamp = 0xFFFFF000};
  std::uint32_t frame_ticks = 3000;

 private:
  static const Bytes& frame_header(JpegParts& parts) {
    return std::ranges::find_if(parts.segments,
                                [](auto& each) { return each.marker >= sof0 && each.marker < dht; })
        ->fields;
  }

  static rtp::PictureSize size_of(JpegParts& parts) {
    const Bytes& fields = frame_header(parts);
    return {fields[3] << 8 | fields[4], fields[1] << 8 | fields[2]};
  }

  bool announces_restarts(JpegParts& parts) const {
    return habits.announces_restarts && parts.find(dri);
  }

  std::size_t counted_bytes(const JpegParts& parts, std::size_t header_bytes, bool is_first) const {
    switch (habits.offsets) {
      case Habits::Offsets::count_tables:
        return is_first ? table_header(parts).size() : 0;
      case Habits::Offsets::count_all_headers:
        return header_bytes;
      case Habits::Offsets::count_file_headers:
        return is_first ? 2 + parts.written().size() : 0;
      default:
        return 0;
    }
  }

  Bytes table_header(const JpegParts& parts) const {
    if (habits.q < 128 || habits.tables == 0) return {};
    Bytes header(4);
    for (int index = 0; const auto& [marker, fields] : parts.segments) {
      if (marker != dqt || index == habits.tables) continue;
      header[1] |= fields[0] >> 4 << index++;
      append(header, std::span(fields).subspan(1));
    }
    header[2] = (header.size() - 4) >> 8;
    header[3] = header.size() - 4;
    return header;
  }

  Bytes headers_for(JpegParts& parts, std::size_t offset, int restart_word) const {
    const bool has_sof = habits.onvif && std::ranges::count(*habits.onvif, sof0) > 0;
    const auto [width, height] = has_sof ? rtp::PictureSize{} : size_of(parts);
    const int rounding = habits.rounds_down ? 0 : 7;
    const int type = (frame_header(parts)[7] == 0x22) + 64 * announces_restarts(parts);
    const int q = offset != 0 && habits.later_q != 0 ? habits.later_q : habits.q;
    Bytes headers;
    for (const int field : {0, int(offset >> 16), int(offset >> 8), int(offset), type, q,
                            (width + rounding) / 8, (height + rounding) / 8}) {
      headers.push_back(field);
    }
    if (announces_restarts(parts)) {
      append(headers, parts.find(dri)->fields);
      append(headers, Bytes{std::uint8_t(restart_word >> 8), std::uint8_t(restart_word)});
    }
    if (offset == 0) append(headers, table_header(parts));
    return headers;
  }

  void add_onvif(JpegParts& parts, RtpPackets& packets) const {
    Bytes segments = habits.onvif->empty() ? Bytes() : parts.written(*habits.onvif);
    segments.insert(segments.begin(), -segments.size() % 4, 0xFF);
    std::size_t ahead = 0;
    for (const std::size_t part = habits.onvif_part_bytes; part != 0 && segments.size() > part;) {
      // Only the first needs the headers of RFC 2435.
      packets.insert(packets.begin() + ahead,
                     {next, ahead == 0 ? headers_for(parts, 0, 0x8000) : Bytes(), 0,
                      Bytes(segments.begin(), segments.begin() + part)});
      segments.erase(segments.begin(), segments.begin() + part);
      ++ahead;
    }
    packets[ahead].extension = segments;
    for (RtpPacket& packet : packets) packet.header.extension.profile = 0xFFFF;
    packets[0].header.extension.profile = 0xFFD8;
  }
};

}  // namespace gpujpeg::test
