// The host's side of finding a scan's blocks: its tables, its scratch memory and its verdict.
#pragma once

#include <array>

#include "codec/gpu/scratch.hpp"
#include "codec/syntax/parser.hpp"
#include "cuda/decode/scan.hpp"

namespace gpujpeg::gpu {

/// Keeps the decoding tables on the device for as long as frames bring the same ones.
class TableCache {
 public:
  explicit TableCache(const Context& context) : host_(context), device_(context, Sizing::steady) {}

  /// Fills in the task's tables and which block uses which.
  void bind(const syntax::Frame& frame, cuda::ScanTask& task, cuda::Stream stream);

 private:
  struct Pairs {
    std::array<std::pair<syntax::HuffmanSpec, syntax::HuffmanSpec>, cuda::max_components> specs{};
    int count = 0;

    int find_or_add(const syntax::Component& component);
    bool operator==(const Pairs&) const = default;
  };

  void upload(const Pairs& pairs, cuda::Stream stream);

  Pinned<cuda::DecodeTables> host_;
  Scratch<cuda::DecodeTables> device_;
  Pairs uploaded_;
};

class ScanIndexer {
 public:
  explicit ScanIndexer(const Context& context);

  /// Queues the upload and the kernels. The task stays good until the next call.
  const cuda::ScanTask& start(const syntax::ParsedJpeg& jpeg, cuda::Stream stream);

  /// Once the work has finished: whether it must be started again, with the longer pieces that
  /// the next start() will use. Fails if the scan was damaged.
  bool needs_another_try();

 private:
  void choose_piece_length(const syntax::Frame& frame);

  TableCache tables_;
  Scratch<std::uint8_t> stuffed_;
  Scratch<std::uint32_t> words_;
  Scratch<cuda::ScanExtent> extent_;
  Scratch<std::uint32_t> interval_ends_;
  Scratch<std::uint32_t> piece_intervals_;
  Scratch<cuda::Boundary> boundaries_;
  Scratch<cuda::BlockEntry> blocks_;
  MailboxStore mailboxes_;
  Pinned<cuda::DecodeReport> report_;
  cuda::ScanTask task_{};

  // After a frame that needed longer pieces, its successors probably do too.
  std::uint32_t shortest_piece_bits_ = 0;
  int frames_to_keep_that_ = 0;
};

}  // namespace gpujpeg::gpu
