// Writes the headers of a baseline JPEG, the same bytes as libjpeg's.
// Components for which Frame::table_for() is the same must have the same tables.
#pragma once

#include <cstdint>
#include <vector>

#include "codec/syntax/metadata.hpp"

namespace gpujpeg::syntax {

/// Appends everything from SOI to the frame header.
void write_frame_headers(const Metadata& metadata, const Frame& frame,
                         std::vector<std::uint8_t>& out);

/// Appends what comes before a scan's data. Unless it has its own, Huffman tables that an earlier
/// scan used are not written again.
void write_scan_headers(const Frame& frame, const Scan& scan, bool has_own_tables,
                        std::vector<std::uint8_t>& out);

}  // namespace gpujpeg::syntax
