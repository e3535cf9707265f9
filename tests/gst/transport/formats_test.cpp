// Labels, pairs of fields, and the JPEGs that need a dynamic type.
#include <climits>
#include <random>

#include "gpujpeg/stream.hpp"
#include "tests/gst/transport/receiving.hpp"
#include "tests/support/jpeg_bytes.hpp"

namespace gpujpeg::test {
namespace {

using Mode = rtp::Interlacing::Mode;
using stream::Field;

class RtpFormats : public Rtp {
 protected:
  RtpFormats() { options.labels.interlacing = {Mode::interleaved, true, true, true}; }

  static std::size_t first_field_packets(const RtpPackets& packets) {
    return 1 + (std::ranges::find_if(packets, [](auto& each) { return each.header.marker; }) -
                packets.begin());
  }

  /// One of the frame's JPEGs, as if it had come alone.
  static Received field_of(const Received& frame, bool is_second) {
    constexpr std::array<std::uint8_t, 4> seam{0xFF, 0xD9, 0xFF, 0xD8};
    const auto end =
        std::search(frame.file.begin(), frame.file.end(), seam.begin(), seam.end()) + 2;
    Received field = frame;
    field.file = is_second ? Bytes(end, frame.file.end()) : Bytes(frame.file.begin(), end);
    if (is_second) field.lost_intervals = frame.lost_in_second_field;
    return field;
  }

  static std::optional<Field> mark_of(const Bytes& field) {
    return stream::Mender().read(field, default_max_pixels)->value().marks.own;
  }

  const Bytes other = jpeg_of({.quality = 70, .restart_interval = 2});
  const Bytes pair = joined({jpeg, other});
};

TEST_F(RtpFormats, AnOrdinaryStreamHasNoLabels) {
  options.labels = {.rate = {60, 1}};
  EXPECT_EQ(cut(jpeg)[0].extension, Bytes());
}

TEST_F(RtpFormats, AnyLabelsArriveWithAnyPacket) {
  std::mt19937 random(1);
  const auto number = [&] { return 1 + static_cast<int>(random() % INT_MAX >> random() % 31); };
  const auto flag = [&] { return random() % 2 == 0; };
  for (int round = 0; round < 50; ++round) {
    options.labels = {
        {number(), number()},
        {number(), number()},
        {flag() ? Mode::mixed : Mode::interleaved, flag(), flag(), flag(), flag()},
        rtp::Timecode{23, 59, round, 6 * round, {number(), number()}, flag(), flag(), round % 3}};
    const RtpPackets packets = cut(jpeg);
    for (const RtpPacket& packet : packets) {
      EXPECT_LE(packet.extension.size(), size_element_bytes + rtp::max_label_bytes);
      EXPECT_LE(packet.payload.size() + packet.extension.size(), 400 + size_element_bytes);
    }
    EXPECT_EQ(frame_from(without(packets, round % packets.size())).labels, options.labels);
  }
}

TEST_F(RtpFormats, AnotherSendersElementsAreNoLabels) {
  RtpPackets packets = cut(jpeg);
  for (RtpPacket& packet : packets) ++packet.extension[2];
  EXPECT_EQ(frame_from(packets).labels, rtp::Labels{});
}

TEST_F(RtpFormats, FieldsTravelAsTwoPicturesAndArriveAsOneFrame) {
  for (const int height : {1080, 576, 45}) {
    for (const bool is_top_first : {true, false}) {
      options.labels.interlacing.is_top_first = is_top_first;
      const Bytes first = jpeg_of({}, 24, (height + is_top_first) / 2);
      const Bytes second = jpeg_of({.quality = 50}, 24, (height + !is_top_first) / 2);
      const RtpPackets packets = cut(joined({first, second}));
      EXPECT_EQ(packets.front().payload[0], is_top_first ? 2 : 1);
      EXPECT_EQ(packets.back().payload[0], is_top_first ? 1 : 2);
      send(packets);
      const Received frame = next_frame();
      EXPECT_TRUE(frame.is_whole());
      EXPECT_EQ(frame.size, (rtp::PictureSize{24, height}));
      EXPECT_EQ(frame.labels.of_stream(), options.labels.of_stream());
      EXPECT_EQ(mark_of(frame.file), is_top_first ? Field::top : Field::bottom);
      EXPECT_EQ(mark_of(field_of(frame, true).file), is_top_first ? Field::bottom : Field::top);
      EXPECT_TRUE(same_bytes(reference_rgb(field_of(frame, false).file), reference_rgb(first)));
      EXPECT_TRUE(same_bytes(reference_rgb(field_of(frame, true).file), reference_rgb(second)));
    }
  }
  EXPECT_EQ(counts().frames, 6);
  EXPECT_EQ(counts().frames_lost + counts().frames_repaired, 0);
}

TEST_F(RtpFormats, MarksSayWhichFieldIsFirstIfNothingElseDoes) {
  options.labels = {};
  const Received frame = frame_from(cut(joined({with_polarity(jpeg, 2), with_polarity(other, 1)})));
  EXPECT_EQ(frame.labels.of_stream().interlacing, (rtp::Interlacing{Mode::interleaved, true}));
}

TEST_F(RtpFormats, FieldsWithoutLabelsStayPictures) {
  options.sends_labels = false;
  send(cut(pair));
  EXPECT_TRUE(shows(next_frame(), jpeg));
  EXPECT_TRUE(shows(next_frame(), other));
}

// There are more of them than Q has numbers for.
TEST_F(RtpFormats, CompactTablesSurviveTheLossOfTheFirstPacket) {
  const Picture picture = painted(PixelFormat::rgb, 96, 64, Pattern::noise);
  Encoder encoder = *Encoder::create(Device::cpu());
  const auto compact = [&](std::size_t max_bytes) {
    return bytes_of(
        *encoder.encode(picture.image(), Tuning::compact,
                        {.quality = 99, .restart_interval = 1, .max_bytes = max_bytes}));
  };
  for (std::size_t bytes = 1500; bytes < 7000 && !HasFailure(); bytes += 40) {
    const Bytes first = compact(bytes);
    const Bytes second = compact(8500 - bytes);
    RtpPackets packets = cut(joined({first, second}));
    packets = without(without(packets, first_field_packets(packets)), 0);
    const Received frame = frame_from(packets);
    expect_filled_in(field_of(frame, false), first);
    expect_filled_in(field_of(frame, true), second);
  }
}

TEST_F(RtpFormats, LossAcrossTheSeamIsFilledInBothFields) {
  RtpPackets packets = cut(pair);
  const auto seam = packets.begin() + first_field_packets(packets);
  packets.erase(seam - 3, seam + 3);
  const Received frame = frame_from(packets);
  expect_filled_in(field_of(frame, false), jpeg);
  expect_filled_in(field_of(frame, true), other);
  EXPECT_EQ(counts().frames_concealed, 1);
  EXPECT_EQ(counts().frames_lost + counts().packets_invalid, 0);
}

TEST_F(RtpFormats, AFieldComesAloneOnceItsPartnerIsOverdue) {
  RtpPackets packets = cut(pair);
  const auto seam = packets.begin() + first_field_packets(packets);
  send({packets.begin(), seam});
  EXPECT_EQ(receiver.deadline(), Reassembler::Patience{}.silence);
  EXPECT_FALSE(receiver.pop());
  const Received frame = frame_from({});
  EXPECT_TRUE(frame.lacks_field);
  EXPECT_EQ(frame.size, (rtp::PictureSize{160, 192}));
  EXPECT_EQ(mark_of(frame.file), Field::top);

  send({seam, packets.end()});
  EXPECT_FALSE(receiver.pop());
  EXPECT_TRUE(frame_from(cut(pair)).is_whole());
}

TEST_F(RtpFormats, EachFrameCountsOnceWhicheverFieldsAreLost) {
  std::mt19937 random(2);
  std::uint64_t halves = 0;
  std::uint64_t lost = 0;
  for (int index = 0; index < 100; ++index) {
    const RtpPackets packets = cut(pair);
    const auto seam = packets.begin() + first_field_packets(packets);
    const bool is_spared = index < 3 || index == 99;
    const bool has_first = is_spared || random() % 3 != 0;
    const bool has_second = is_spared || random() % 3 != 0;
    send({has_first ? packets.begin() : seam, has_second ? packets.end() : seam});
    halves += has_first != has_second;
    lost += !has_first && !has_second;
  }
  for (std::uint64_t index = 0; index < 100 - lost; ++index) {
    const Received frame = next_frame();
    const bool is_bottom = mark_of(frame.file) == Field::bottom;
    const Bytes first = frame.lacks_field ? frame.file : field_of(frame, false).file;
    EXPECT_TRUE(same_bytes(reference_rgb(first), reference_rgb(is_bottom ? other : jpeg)));
  }
  EXPECT_FALSE(receiver.pop());
  EXPECT_EQ(counts().frames_concealed, halves);
  EXPECT_EQ(counts().frames_lost, lost);
}

TEST_F(RtpFormats, AFlushLosesAFrameOnceHoweverMuchOfItHasCome) {
  for (const int more : {-1, 0, 1}) {
    const RtpPackets packets = cut(pair);
    send({packets.begin(), packets.begin() + first_field_packets(packets) + more});
    receiver.flush();
  }
  EXPECT_FALSE(receiver.pop());
  EXPECT_EQ(counts().frames_lost, 3);
}

TEST_F(RtpFormats, FullChromaAndGreyAreConcealedLikeAnyOther) {
  options = {.extended_formats = true};
  for (const auto& [sampling, type] : {std::pair{Sampling::yuv444, 192}, {Sampling::gray, 193}}) {
    for (const int quality : {85, 100}) {
      const Bytes sent =
          jpeg_of({.quality = quality, .factors = factors_of(sampling), .restart_interval = 2});
      const RtpPackets packets = cut(sent);
      EXPECT_EQ(packets[0].payload[4], type);
      EXPECT_EQ(packets[0].q() < 128, quality < 100);
      EXPECT_TRUE(same_bytes(frame_from(packets).file, sent));
      expect_filled_in(frame_from(without(cut(sent), 0)), sent);
    }
  }
  EXPECT_EQ(counts().frames_repaired, 0);
}

TEST_F(RtpFormats, AnyOtherJpegTravelsAsAFile) {
  options = {.extended_formats = true};
  for (const ReferenceSettings& settings : {ReferenceSettings{.progressive = true},
                                            {.optimize_huffman = true},
                                            {.scan_sizes = {1, 1, 1}},
                                            {.factors = factors_of(Sampling::yuv411)},
                                            {.as_rgb = true}}) {
    const Bytes sent = jpeg_of(settings);
    expect_lost(without(cut(sent), 0), "headers did not arrive");
    EXPECT_TRUE(same_bytes(frame_from(cut(joined({sent, Bytes(9)}))).file, sent));
    expect_filled_in(frame_from(without(cut(jpeg), 0)), jpeg);

    const Bytes fields = joined({with_polarity(sent, 1), with_polarity(sent, 2)});
    EXPECT_TRUE(same_bytes(frame_from(cut(fields)).file, fields));
  }
  EXPECT_EQ(counts().frames_repaired, 0);
}

}  // namespace
}  // namespace gpujpeg::test
