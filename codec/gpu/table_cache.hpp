// Keeps a scan's decoding tables on the device for as long as frames bring the same ones.
#pragma once

#include "codec/gpu/scratch.hpp"
#include "codec/syntax/frame.hpp"
#include "cuda/decode/scan.hpp"

namespace gpujpeg::gpu {

class TableCache {
 public:
  explicit TableCache(const Context& context) : host_(context), device_(context, Sizing::steady) {
    device_.reserve(1);
  }

  /// Fills in the task's tables and which block uses which.
  void bind(const syntax::Scan& scan, cuda::ScanTask& task, cuda::Stream stream);

 private:
  struct Key {
    std::array<std::pair<syntax::HuffmanSpec, syntax::HuffmanSpec>, cuda::max_components> pairs{};
    int pair_count = 0;
    std::uint32_t pairs_by_block = 0;
    int blocks_per_mcu = 0;

    void add(const syntax::Scan::Member& member);
    bool operator==(const Key&) const = default;
  };

  Pinned<cuda::DecodeTables> host_;
  Scratch<cuda::DecodeTables> device_;
  Key uploaded_;
};

}  // namespace gpujpeg::gpu
