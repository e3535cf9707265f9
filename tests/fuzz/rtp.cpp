// RTP payloads. An input that starts like a JPEG is sent; any other is a list of packets.
#include "gpujpeg/rtp.hpp"

#include <algorithm>

#include "gpujpeg/decoder.hpp"
#include "gpujpeg/encoder.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/reference.hpp"

// GCC has the function but not its header.
extern "C" std::size_t __sanitizer_get_current_allocated_bytes();  // NOLINT(bugprone-reserved-*)

namespace gpujpeg::fuzz {
namespace {

using rtp::Reassembler;
using Frames = std::vector<Reassembler::Frame>;

constexpr std::uint64_t most_pixels_decoded = 256 * 256;

struct Packet {
  Reassembler::Packet header;
  Bytes payload;
  std::uint8_t delay_ms = 0;
};
using Packets = std::vector<Packet>;

// A packet in a list: its length, flags, sequence number, timestamp, delay, size and payload.
// The fields are narrow, so that a mutation often makes two of them equal.
constexpr std::size_t listed_header_bytes = 10;

Packets read_list(View list) {
  Packets packets;
  while (list.size() >= listed_header_bytes) {
    const auto word = [&](int at) { return std::uint16_t(list[at] << 8 | list[at + 1]); };
    const View rest = list.subspan(listed_header_bytes);
    const View payload = rest.first(std::min<std::size_t>(list[0], rest.size()));
    const int scale = 1 << (list[1] >> 4);
    packets.push_back({{.ssrc = list[1] & 6U,
                        .sequence = word(2),
                        .timestamp = std::uint32_t{word(4)} << (list[1] & 8) * 2,
                        .marker = (list[1] & 1) != 0,
                        .size = {list[7] * scale, word(8)}},
                       {payload.begin(), payload.end()},
                       list[6]});
    list = rest.subspan(payload.size());
  }
  return packets;
}

void write_list(const Packets& packets, Bytes& list) {
  for (const auto& [header, payload, delay_ms] : packets) {
    for (const std::size_t field : std::initializer_list<std::size_t>{
             payload.size(), header.marker, std::size_t(header.sequence >> 8), header.sequence, 0,
             header.timestamp, delay_ms, std::size_t(header.size.width), 0,
             std::size_t(header.size.height)}) {
      list.push_back(field);
    }
    list.insert(list.end(), payload.begin(), payload.end());
  }
}

class Sender {
 public:
  Result<Packets> send(View jpeg, std::size_t payload_bytes) {
    const auto frame = packetizer_.cut(jpeg, payload_bytes);
    if (!frame) return frame.error();
    Packets packets;
    for (next_.size = frame->size; const auto& [headers, data] : frame->payloads) {
      Bytes payload(headers.begin(), headers.end());
      payload.insert(payload.end(), data.begin(), data.end());
      require(!data.empty() && payload.size() <= payload_bytes, "a payload has data, and fits");
      packets.push_back({next_, std::move(payload)});
      ++next_.sequence;
    }
    packets.back().header.marker = true;
    next_.timestamp += 30;
    return packets;
  }

 private:
  rtp::Packetizer packetizer_;
  Reassembler::Packet next_{.sequence = 65533};
};

// Empty if it is damaged, or is too large to try.
Bytes pixels_of(View jpeg) {
  static Decoder decoder = *Decoder::create(Device::cpu());
  const Result<JpegInfo> info = probe(jpeg, most_pixels_decoded);
  if (!info) return {};
  Bytes pixels(packed_size(info->format, info->width, info->height));
  const Image image = packed_image(info->format, info->width, info->height, pixels.data());
  const Bytes decoded = decoder.decode(jpeg, image) ? pixels : Bytes();

  // libjpeg-turbo overlooks a bad code if enough bytes follow it. Concealment never does.
  Bytes opposite = pixels;
  for (std::uint8_t& sample : opposite) sample = ~sample;
  const Image previous = packed_image(info->format, info->width, info->height, opposite.data());
  required(decoder.conceal(jpeg, image, &previous), "any frame can be concealed");
  return pixels == decoded ? decoded : Bytes();
}

void check_frame(const Reassembler::Frame& frame, std::size_t bytes_received) {
  const std::size_t pixels = std::size_t(frame.size.width + 15) * (frame.size.height + 15);
  const std::size_t filler_bytes = frame.lost_intervals.empty() ? 0 : pixels / 20;
  require(frame.jpeg.size() <= 1024 + bytes_received + filler_bytes,
          "a frame holds only headers, what arrived, and filler");
  require(std::ranges::adjacent_find(frame.lost_intervals, std::greater_equal()) ==
              frame.lost_intervals.end(),
          "lost intervals are in rising order");

  const Result<JpegInfo> info = probe(frame.jpeg, UINT64_MAX);
  if (!info && info.error().message.find("cannot hold") != std::string::npos) return;
  required(info, "a frame has the headers of a JPEG");
  require(rtp::PictureSize{info->width, info->height} == frame.size, "a frame has its size");
}

Frames receive(Reassembler& receiver, const Packets& packets) {
  Frames frames;
  std::size_t bytes_received = 0;
  const auto collect = [&] {
    while (auto frame = receiver.pop()) {
      if (*frame) {
        check_frame(**frame, bytes_received);
        frames.push_back(**std::move(frame));
      } else {
        require_refusal(frame->error());
      }
    }
  };
  for (Reassembler::Time now{}; const Packet& packet : packets) {
    now += std::chrono::milliseconds(packet.delay_ms);
    receiver.expire(now);
    require(receiver.deadline().value_or(Reassembler::Time::max()) > now, "no wait is overdue");
    Reassembler::Packet header = packet.header;
    header.payload = packet.payload;
    bytes_received += packet.payload.size();
    receiver.push(header, now);
    collect();
  }
  receiver.finish();
  collect();
  require(!receiver.deadline(), "nothing waits after finish()");
  return frames;
}

void check_sending(View jpeg, Random& random) {
  const Result<Packets> sent = Sender().send(jpeg, random.among({160, 161, 200, 1400}));
  if (!sent) return require_refusal(sent.error());
  Reassembler receiver;
  const Frames whole = receive(receiver, *sent);
  require(whole.size() == 1 && whole[0].lost_intervals.empty(), "what is sent arrives");
  const Bytes expected = pixels_of(jpeg);
  if (expected.empty()) return;
  require(pixels_of(whole[0].jpeg) == expected, "it arrives with the same pixels");

  Packets lossy;
  for (const Packet& packet : *sent) lossy.insert(lossy.end(), random.among({0, 1, 1, 2}), packet);
  if (lossy.size() > 2) std::swap(lossy[0], lossy[random.between(1, 2)]);
  for (const Reassembler::Frame& frame : receive(receiver, lossy)) {
    require(!pixels_of(frame.jpeg).empty(), "what is left of a good JPEG decodes");
  }
}

void check_receiving(View list) {
  static const Bytes good = test::reference_encode(
      test::painted(PixelFormat::rgb, 24, 17, test::Pattern::noise), {.restart_interval = 1});
  const Packets packets = read_list(list);
  std::optional<Reassembler> receiver(std::in_place);
  const Frames frames = receive(*receiver, packets);
  const Reassembler::Counts& counts = receiver->counts();
  require(
      counts.packets == packets.size() && counts.frames == frames.size() &&
          counts.packets_late + counts.packets_duplicate + counts.packets_invalid <= counts.packets,
      "the counts add up");
  for (const Reassembler::Frame& frame : frames) pixels_of(frame.jpeg);

  const Frames next = receive(*receiver, *Sender().send(good, 200));
  require(next.size() == 1 && next[0].jpeg == good, "the next stream arrives exactly");

  // It keeps its buffers, so what it frees shows how large they grew.
  const std::size_t before = __sanitizer_get_current_allocated_bytes();
  receiver.reset();
  require(before <= __sanitizer_get_current_allocated_bytes() + 8 * list.size() + (64 << 10),
          "memory follows the bytes that arrived, whatever offsets they claim");
}

void check_rtp(View bytes, Random& random) {
  const bool is_jpeg = bytes.size() > 2 && bytes[0] == 0xFF && bytes[1] == 0xD8;
  return is_jpeg ? check_sending(bytes, random) : check_receiving(bytes);
}

std::vector<Bytes> rtp_seeds() {
  std::vector<Bytes> seeds;
  Random random(1);
  Encoder encoder = *Encoder::create(Device::cpu());
  while (seeds.size() < 64) {
    const test::Picture picture =
        test::painted(PixelFormat::rgb, random.between(1, 120), random.between(1, 48),
                      random.among(test::all_patterns));
    const Buffer jpeg = *encoder.encode(
        picture.image(), {.quality = random.among({20, 60, 100}),
                          .sampling = random.among({Sampling::yuv420, Sampling::yuv422}),
                          .restart_interval = random.among({0, 1, 1, 3})});
    Sender sender;
    Bytes list;
    for (int frames = random.between(1, 3); frames > 0; --frames) {
      Packets packets = *sender.send(jpeg.bytes(), random.between(160, 250));
      std::erase_if(packets, [&](const Packet&) { return random.one_in(8); });
      write_list(packets, list);
    }
    seeds.insert(seeds.end(), {Bytes(jpeg.bytes().begin(), jpeg.bytes().end()), list});
  }
  return seeds;
}

}  // namespace

const Target rtp_target{"rtp", rtp_seeds, check_rtp, 500};

}  // namespace gpujpeg::fuzz
