#include "gst/transport/link/outbox.hpp"

#include <utility>

#include "codec/syntax/prefetch.hpp"

namespace gpujpeg::link {

void Outbox::make_room(std::size_t packets, std::size_t mtu, Time now) {
  while (!frames_.empty()) {
    Frame& frame = frames_.front();
    const auto count = static_cast<std::int64_t>(frame.packets);
    const Time longest_kept = spare_.empty() ? 1s : 2s;  // Or memory would come and go.
    const bool is_old =
        frame.opened_at < now - longest_kept || packets_.size() + packets > most_packets;
    if (!is_old || oldest_ + count > unsent_) break;
    packets_.erase(packets_.begin(), packets_.begin() + count);
    oldest_ += count;
    spare_ = std::move(frame.store);
    frames_.pop_front();
  }
  // With some room for larger frames to come.
  const std::size_t bytes = packets * whole_words(mtu);
  if (spare_.size() < bytes || spare_.size() > 4 * bytes) spare_ = Datagram(bytes + bytes / 8);
}

void Outbox::open_frame(std::size_t packets, std::size_t mtu, Time now) {
  make_room(packets, mtu, now);
  frames_.push_back({.store = std::exchange(spare_, {}), .opened_at = now});
}

std::span<std::uint8_t> Outbox::add(std::size_t bytes) {
  Frame& frame = frames_.back();
  packets_.push_back({std::span(frame.store).subspan(frame.used_bytes, bytes)});
  frame.used_bytes += whole_words(bytes);  // libsrtp2 reads headers as words.
  syntax::prefetch_after(frame.store, frame.used_bytes, bytes);
  ++frame.packets;
  unsent_bytes_ += bytes;
  return packets_.back().bytes;
}

Outbox::Packet& Outbox::take_unsent() {
  Packet& packet = packets_[unsent_++ - oldest_];
  unsent_bytes_ -= packet.bytes.size();
  return packet;
}

Outbox::Packet* Outbox::find_sent(std::uint16_t sequence) {
  const std::int64_t number = unwrap(sequence, unsent_);
  return number >= oldest_ && number < unsent_ ? &packets_[number - oldest_] : nullptr;
}

}  // namespace gpujpeg::link
