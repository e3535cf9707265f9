// Cuts frames into packets that leave out the restart intervals which have not changed.
#pragma once

#include "gst/transport/link/still/format.hpp"
#include "gst/transport/rtp.hpp"

namespace gpujpeg::link::still {

class Cutter {
 public:
  /// Every part is sent again within this time, for a receiver that has lost it or joined late.
  static constexpr Time refresh_period = 750ms;

  /// For a JPEG that the Packetizer has cut as one picture. The payloads last until the next call.
  /// There are none if it is not one scan in standard codes with restart markers.
  std::span<const rtp::Payload> cut(Bytes jpeg, std::size_t payload_bytes, Time now);

  /// The next frame is sent whole.
  void forget() { parts_.clear(); }

 private:
  struct Part {
    std::vector<std::uint8_t> bytes;
    std::uint32_t age = 0;
    bool is_due = false;
  };

  bool find_parts(Bytes jpeg);
  void compare();
  void refresh(Time now);
  void send(std::uint32_t part);
  std::size_t make_room(std::size_t bytes);

  std::vector<Bytes> found_;
  std::vector<Part> parts_;  // As the last frame had them.
  std::uint32_t frame_ = 0;
  double next_to_refresh_ = 0;
  Time refreshed_at_{};

  std::size_t payload_bytes_ = 0;
  std::vector<std::uint8_t> written_;
  std::vector<std::size_t> starts_;  // Of the packets in that.
  std::vector<rtp::Payload> payloads_;
};

}  // namespace gpujpeg::link::still
