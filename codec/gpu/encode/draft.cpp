#include "codec/gpu/encode/draft.hpp"

#include <cstring>

#include "codec/syntax/writer.hpp"

namespace gpujpeg::gpu {
namespace {

constexpr std::size_t eoi_bytes = 2;

// Four Huffman tables of every symbol take 1,108 bytes, and all other segments under 500.
std::size_t gap_bytes(const detail::EncodeJob& job, int scan) {
  return 2048 + (scan == 0 ? job.metadata.comment.size() : 0);
}

}  // namespace

[[gnu::hot]] std::size_t Draft::bytes_for(const detail::EncodeJob& job, const Sizes& capacities) {
  std::size_t bytes = 0;
  for (int scan = 0; scan < job.scans.size(); ++scan)
    bytes += gap_bytes(job, scan) + capacities[scan];
  return bytes;
}

void Draft::lay_out(const detail::EncodeJob& job, const Sizes& capacities,
                    std::span<std::uint8_t> memory) {
  scan_count_ = job.scans.size();
  for (int scan = 0; scan < scan_count_; ++scan) {
    memory = memory.subspan(gap_bytes(job, scan));
    slots_[scan] = scan + 1 < scan_count_ ? memory.first(capacities[scan]) : memory;
    memory = memory.subspan(slots_[scan].size());
  }
}

[[gnu::hot]] void Draft::move_to(std::span<std::uint8_t> memory) {
  slots_[0] = memory.subspan(headers_.size());
}

void Draft::write_headers(const detail::EncodeJob& job) {
  headers_.clear();
  syntax::write_frame_headers(job.metadata, job.frame, headers_);
  for (int scan = 0; scan < scan_count_; ++scan) {
    syntax::write_scan_headers(job.frame, job.scans[scan], job.optimize_huffman, headers_);
    header_ends_[scan] = headers_.size();
  }
}

[[gnu::hot]] bool Draft::holds(const Sizes& sizes) const {
  for (int scan = 0; scan < scan_count_; ++scan) {
    if (sizes[scan] > slots_[scan].size()) return false;
  }
  return true;
}

[[gnu::hot]] std::size_t Draft::jpeg_bytes(const Sizes& sizes) const {
  std::size_t bytes = headers_.size() + eoi_bytes;
  for (int scan = 0; scan < scan_count_; ++scan) bytes += sizes[scan] - eoi_bytes;
  return bytes;
}

[[gnu::hot]] void Draft::assemble(const Sizes& sizes, std::uint8_t* to) const {
  const std::uint8_t* header = headers_.data();
  for (int scan = 0; scan < scan_count_; ++scan) {
    const std::uint8_t* const header_end = headers_.data() + header_ends_[scan];
    to = std::copy(std::exchange(header, header_end), header_end, to);
    if (to != slots_[scan].data()) std::memmove(to, slots_[scan].data(), sizes[scan]);
    to += sizes[scan] - eoi_bytes;
  }
}

}  // namespace gpujpeg::gpu
