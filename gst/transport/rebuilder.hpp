// Makes a JPEG of what has arrived of a frame.
#pragma once

#include <map>

#include "gst/transport/open_frame.hpp"
#include "gst/transport/repair/changing_q.hpp"
#include "gst/transport/repair/geometry.hpp"
#include "gst/transport/repair/marker_bit.hpp"

namespace gpujpeg::rtp {

/// For the frames of one stream in turn, since a frame may rely on what an earlier one said.
class Rebuilder {
 public:
  Result<Reassembler::Frame> rebuild(OpenFrame& frame, Wholeness wholeness);

 private:
  struct Draft;

  Result<Draft> draft_of(OpenFrame& frame, bool is_whole);
  Result<Draft> draft_from_rtp(const OpenFrame& frame, Bytes data);
  Result<Draft> draft_from_onvif(const OpenFrame& frame, Bytes data, bool is_whole);
  Result<Draft> draft_from_file(const OpenFrame& frame, Bytes data);
  std::optional<QuantTables> tables_of(const OpenFrame& frame, Repairs& repairs);

  Status write_whole(Draft& draft, Fragments& fragments, Reassembler::Frame& out);
  Status write_broken(Draft& draft, OpenFrame& frame, Reassembler::Frame& out);

  std::map<int, QuantTables> known_tables_;  // By Q.
  OnvifReader onvif_;
  // What ONVIF's Q of 0 and size of 0x0 stand for, where an earlier frame had it in RTP's headers.
  std::optional<QuantTables> plain_tables_;
  std::optional<Format> derived_format_;
  ChangingQ changing_q_;
  GeometryCheck geometry_;
  /// The headers in force, for as long as the sender sends whole files.
  std::optional<JpegHeaders> file_headers_;
  bool announces_files_ = false;  // By their type.
};

}  // namespace gpujpeg::rtp
