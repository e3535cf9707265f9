// Writes the headers of a baseline JFIF file, the same bytes as libjpeg's.
#pragma once

#include <cstdint>
#include <vector>

#include "codec/syntax/frame.hpp"

namespace gpujpeg::syntax {

/// Which of the two sets of tables a component uses.
constexpr int table_of(int component) { return component == 0 ? 0 : 1; }

/// Appends everything from SOI to the frame header. Cb and Cr must share a quantisation table.
void write_frame_headers(const Frame& frame, std::vector<std::uint8_t>& out);

/// Appends the Huffman tables of the scan's members, of which Cb and Cr must share theirs.
void write_huffman_tables(const Scan& scan, std::vector<std::uint8_t>& out);

/// Appends what comes just before the scan's data.
void write_scan_header(const Frame& frame, const Scan& scan, std::vector<std::uint8_t>& out);

/// Appends whichever of the three that scan needs. Standard tables are written only once.
void write_headers_before(const Frame& frame, const Scan& scan, bool has_own_tables,
                          std::vector<std::uint8_t>& out);

}  // namespace gpujpeg::syntax
