// The host's side of decoding one scan: its scratch memory, its launches and their verdict.
#pragma once

#include <span>

#include "codec/gpu/table_cache.hpp"
#include "cuda/decode/reconstruct.hpp"

namespace gpujpeg::gpu {

class ScanDecoder {
 public:
  explicit ScanDecoder(const Context& context);

  /// Queues the work. `planes` is by the frame's components, and leaves out unwanted last ones.
  void start(const syntax::Frame& frame, const syntax::Scan& scan,
             std::span<const cuda::SamplePlane> planes, cuda::Stream stream);

  /// Once the work has finished: whether it must be started again, with the longer pieces that
  /// the next start() will use. Fails if the scan was damaged.
  bool needs_another_try();

 private:
  cuda::ScanTask plan(const syntax::Scan& scan, cuda::Stream stream);
  const std::uint8_t* make_reachable(syntax::Bytes bytes, cuda::Stream stream);
  void choose_piece_length(const syntax::Scan& scan);

  TableCache tables_;
  Scratch<std::uint8_t> stuffed_;
  Scratch<std::uint32_t> words_;
  Scratch<cuda::ScanExtent> extent_;
  Scratch<std::uint32_t> interval_ends_;
  Scratch<std::uint32_t> piece_intervals_;
  Scratch<cuda::Boundary> boundaries_;
  Scratch<cuda::Tally> tallies_;
  Scratch<std::uint32_t> block_starts_;
  MailboxStore mailboxes_;
  Pinned<cuda::DecodeReport> report_;
  std::uint32_t piece_bits_ = 0;

  // After a frame that needed longer pieces, its successors probably do too.
  std::uint32_t shortest_piece_bits_ = 0;
  int frames_to_keep_that_ = 0;
};

}  // namespace gpujpeg::gpu
