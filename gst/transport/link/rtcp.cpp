#include "gst/transport/link/rtcp.hpp"

#include <iterator>
#include <string>

namespace gpujpeg::link {
namespace {

enum Type : std::uint8_t {
  sender_report = 200,
  receiver_report = 201,
  description = 202,
  goodbye = 203,
  application = 204,
  transport_feedback = 205,
};

constexpr int generic_nack = 1;
constexpr std::uint32_t application_name = 0x474A4C4B;  // "GJLK"
constexpr std::uint32_t reads_still_bit = 1;
constexpr std::size_t block_bytes = 24;
constexpr std::size_t transit_bytes = 16;
constexpr int requests_in_mask = 16;

class Writer {
 public:
  /// body() puts what follows the SSRC.
  template <typename Body>
  void part(Type type, int count, std::uint32_t ssrc, const Body& body) {
    const std::size_t start = bytes.size();
    put(0x80 | count, 1);
    put(type, 1);
    put(0, 2);
    put(ssrc, 4);
    body();
    bytes.resize(whole_words(bytes.size()));
    std::uint8_t* length = &bytes[start + 2];
    put_number(length, (bytes.size() - start) / 4 - 1, 2);
  }

  void put(std::uint64_t value, int count) {
    auto out = std::back_inserter(bytes);
    put_number(out, value, count);
  }

  void put(Time time) { put(std::clamp<std::int64_t>(time / 1us, 0, UINT32_MAX), 4); }

  Datagram bytes;
};

void put_reports(const Rtcp& rtcp, Writer& out) {
  if (const auto& info = rtcp.sender) {
    out.put(info->ntp_time, 8);
    for (const std::uint32_t word : {info->timestamp, info->packets, info->payload_bytes})
      out.put(word, 4);
  }
  if (const auto& block = rtcp.reception) {
    out.put(rtcp.source, 4);
    out.put(block->lost_in_256, 1);
    out.put(std::min<std::uint32_t>(block->lost, 0x7FFFFF), 3);
    for (const std::uint32_t word :
         {block->highest, block->jitter_ticks, block->sender_time, block->time_since})
      out.put(word, 4);
  }
}

void put_requests(std::span<const std::uint16_t> requests, Writer& out) {
  for (auto next = requests.begin(); next != requests.end();) {
    const std::uint16_t first = *next++;
    unsigned mask = 0;
    for (; next != requests.end(); ++next) {
      const std::uint16_t bit = *next - first - 1;
      if (bit >= requests_in_mask) break;
      mask |= 1U << bit;
    }
    out.put(first, 2);
    out.put(mask, 2);
  }
}

void put_measurements(const Measurements& measured, Writer& out) {
  out.put(measured.packets_missed, 8);
  out.put(measured.packets_lost, 8);
  out.put(measured.socket_drops, 4);
  out.put(measured.delay);
  out.put(measured.reads_still ? reads_still_bit : 0, 4);
  for (const Transit& transit : measured.transits) {
    out.put(transit.first, 2);
    out.put(transit.last, 2);
    out.put(transit.bytes, 4);
    out.put(transit.duration);
    out.put(transit.held);
  }
}

std::uint64_t take_long(Bytes& body) {
  const std::uint64_t high = take_number(body, 4);
  return high << 32 | take_number(body, 4);
}

Time take_time(Bytes& body) { return take_number(body, 4) * 1us; }

bool read_reports(bool is_senders, std::size_t blocks, Bytes body, Rtcp& rtcp) {
  if (body.size() < 4 + (is_senders ? 20 : 0) + blocks * block_bytes) return false;
  rtcp.ssrc = take_number(body, 4);
  if (is_senders) {
    rtcp.sender = {take_long(body), take_number(body, 4), take_number(body, 4),
                   take_number(body, 4)};
  }
  for (; blocks > 0; --blocks) {
    const std::uint32_t source = take_number(body, 4);
    Reception block{static_cast<std::uint8_t>(take_number(body, 1)),
                    take_number(body, 3),
                    take_number(body, 4),
                    take_number(body, 4),
                    take_number(body, 4),
                    take_number(body, 4)};
    if (block.lost >= 1 << 23) block.lost = 0;  // Duplicates can make it negative.
    if (source == rtcp.source) rtcp.reception = block;
  }
  return true;
}

void read_requests(Bytes body, Rtcp& rtcp) {
  if (body.size() < 8) return;
  rtcp.ssrc = take_number(body, 4);
  if (take_number(body, 4) != rtcp.source) return;
  while (body.size() >= 4) {
    std::uint16_t sequence = take_number(body, 2);
    for (std::uint32_t mask = take_number(body, 2) << 1 | 1; mask != 0; mask >>= 1, ++sequence) {
      if (rtcp.requests.size() == most_requests) return;
      if ((mask & 1) != 0) rtcp.requests.push_back(sequence);
    }
  }
}

void read_measurements(Bytes body, Rtcp& rtcp) {
  if (body.size() < 40) return;
  body = body.subspan(4);
  if (take_number(body, 4) != application_name || take_number(body, 4) != rtcp.source) return;
  Measurements& measured = rtcp.measurements.emplace();
  measured = {take_long(body), take_long(body), take_number(body, 4), take_time(body)};
  measured.reads_still = (take_number(body, 4) & reads_still_bit) != 0;
  while (body.size() >= transit_bytes && measured.transits.size() < most_transits) {
    measured.transits.push_back({static_cast<std::uint16_t>(take_number(body, 2)),
                                 static_cast<std::uint16_t>(take_number(body, 2)),
                                 take_number(body, 4), take_time(body), take_time(body)});
  }
}

}  // namespace

Datagram write_rtcp(const Rtcp& rtcp, std::optional<std::uint32_t> programme) {
  Writer out;
  out.part(rtcp.sender ? sender_report : receiver_report, rtcp.reception ? 1 : 0, rtcp.ssrc,
           [&] { put_reports(rtcp, out); });
  out.part(description, 1, rtcp.ssrc, [&] {
    constexpr int canonical_name = 1;
    const std::string name = "gpujpeg-" + std::to_string(programme.value_or(rtcp.ssrc));
    out.put(canonical_name, 1);
    out.put(name.size(), 1);
    for (const char letter : name) out.put(letter, 1);
    out.put(0, 1);
  });
  if (!rtcp.requests.empty()) {
    out.part(transport_feedback, generic_nack, rtcp.ssrc, [&] {
      out.put(rtcp.source, 4);
      put_requests(rtcp.requests, out);
    });
  }
  if (const auto& measured = rtcp.measurements) {
    out.part(application, 0, rtcp.ssrc, [&] {
      out.put(application_name, 4);
      out.put(rtcp.source, 4);
      put_measurements(*measured, out);
    });
  }
  if (rtcp.says_goodbye) out.part(goodbye, 1, rtcp.ssrc, [] {});
  return std::move(out.bytes);
}

std::optional<std::uint32_t> author_of(Bytes datagram) {
  if (datagram.size() < 8) return std::nullopt;
  datagram = datagram.subspan(4);
  return take_number(datagram, 4);
}

std::optional<Rtcp> parse_rtcp(Bytes datagram, std::uint32_t source) {
  std::optional<Rtcp> parsed(std::in_place);
  Rtcp& rtcp = *parsed;
  rtcp.source = source;
  do {
    if (datagram.size() < 4 || datagram[0] >> 6 != 2) return std::nullopt;
    const std::uint32_t count = take_number(datagram, 1) & 31;
    const std::uint32_t type = take_number(datagram, 1);
    const std::size_t bytes = std::size_t{4} * take_number(datagram, 2);
    if (datagram.size() < bytes) return std::nullopt;
    const Bytes body = datagram.first(bytes);
    datagram = datagram.subspan(bytes);

    const bool is_report = type == sender_report || type == receiver_report;
    if (is_report && !read_reports(type == sender_report, count, body, rtcp)) return std::nullopt;
    if (type == transport_feedback && count == generic_nack) read_requests(body, rtcp);
    if (type == application && count == 0) read_measurements(body, rtcp);
    if (type == goodbye) rtcp.says_goodbye = true;
  } while (!datagram.empty());
  return parsed;
}

}  // namespace gpujpeg::link
