// What the tests of RTP payloads share: JPEGs to send, and a receiver to send them to.
#pragma once

#include "tests/codec/fixture.hpp"
#include "tests/gst/transport/camera.hpp"

namespace gpujpeg::test {

using namespace std::chrono_literals;
using rtp::Reassembler;
using rtp::Repair;

inline Bytes jpeg_of(const ReferenceSettings& settings = {.restart_interval = 2}, int width = 160,
                     int height = 96, Pattern pattern = Pattern::scene) {
  return reference_encode(painted(PixelFormat::rgb, width, height, pattern), settings);
}

/// Each with the marker that ends it.
inline std::vector<Bytes> intervals_of(const Bytes& jpeg) {
  std::vector<Bytes> intervals(1);
  const Bytes scan = JpegParts(jpeg).scan;
  for (std::uint8_t before = 0; const std::uint8_t byte : scan) {
    intervals.back().push_back(byte);
    if (before == 0xFF && (byte & 0xF8) == 0xD0) intervals.emplace_back();
    before = byte;
  }
  return intervals;
}

inline RtpPackets without(RtpPackets packets, std::size_t index) {
  packets.erase(packets.begin() + index);
  return packets;
}

/// A frame, with its JPEG as bytes that can be compared.
struct Received : Reassembler::Frame {
  Bytes file{jpeg.data(), jpeg.data() + jpeg.size()};
};

class Receiving : public testing::Test {
 protected:
  void send(const RtpPackets& packets, Reassembler::Time now = {}) {
    for (const RtpPacket& packet : packets) receiver.push(packet.view(), now);
  }

  Received next_frame() {
    const auto frame = receiver.pop();
    if (!frame || !*frame) throw std::runtime_error(frame ? frame->error().message : "no frame");
    return {**frame};
  }

  /// What comes of these packets once the receiver has stopped waiting.
  Received frame_from(const RtpPackets& packets) {
    send(packets);
    receiver.expire(1h);
    return next_frame();
  }

  void expect_lost(const RtpPackets& packets, const std::string& cause) {
    send(packets);
    receiver.expire(1h);
    const auto frame = receiver.pop();
    ASSERT_TRUE(frame && !*frame) << cause;
    EXPECT_NE(frame->error().message.find(cause), std::string::npos) << frame->error().message;
  }

  static testing::AssertionResult shows(const Received& frame, const Bytes& sent) {
    const JpegInfo info = *probe(sent);
    if (frame.size != rtp::PictureSize{info.width, info.height} || !frame.lost_intervals.empty()) {
      return testing::AssertionFailure() << frame.size.width << "x" << frame.size.height << " with "
                                         << frame.lost_intervals.size() << " lost intervals";
    }
    return same_bytes(reference_rgb(frame.file), reference_rgb(sent));
  }

  /// With its own headers, the intervals that were sent, and valid grey for those that it names.
  static void expect_filled_in(const Received& frame, const Bytes& sent) {
    ASSERT_FALSE(frame.lost_intervals.empty());
    const std::vector<Bytes> expected = intervals_of(sent);
    std::vector<Bytes> received = intervals_of(frame.file);
    ASSERT_EQ(received.size(), expected.size());
    JpegParts mended(frame.file);
    mended.scan.clear();
    for (int index = 0; index < std::ssize(received); ++index) {
      const bool is_lost = std::ranges::count(frame.lost_intervals, index) > 0;
      append(mended.scan, (is_lost ? expected : received)[index]);
    }
    EXPECT_TRUE(same_bytes(reference_rgb(mended.file()), reference_rgb(sent)));
    const JpegInfo info = *probe(frame.file);
    const Picture picture(info.format, info.width, info.height);
    EXPECT_TRUE(succeeded(Decoder::create(Device::cpu())->decode(frame.file, picture.image())));
  }

  static rtp::Repairs repairs(std::initializer_list<Repair> kinds) {
    rtp::Repairs all;
    for (const Repair kind : kinds) all.add(kind);
    return all;
  }

  const Reassembler::Counts& counts() const { return receiver.counts(); }

  Reassembler receiver;
  const Bytes jpeg = jpeg_of();
};

/// With our own sender.
class Rtp : public Receiving {
 protected:
  RtpPackets cut(const Bytes& sent, std::size_t payload_bytes = 400) {
    const auto frame = packetizer.cut(sent, payload_bytes, 0, options);
    if (!frame) throw std::runtime_error(frame.error().message);
    RtpPackets packets = packets_of(*frame, sender);
    sender.timestamp += frame_ticks;
    return packets;
  }

  // Both numbers are about to wrap.
  Reassembler::Packet sender{.ssrc = 1, .sequence = 65530, .timestamp = 0xFFFFF000};
  std::uint32_t frame_ticks = 3000;
  rtp::SendOptions options;
  rtp::Packetizer packetizer;
};

}  // namespace gpujpeg::test
