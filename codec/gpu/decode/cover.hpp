// Covers what a picture has lost with the same parts of another.
#pragma once

#include "codec/gpu/scratch.hpp"
#include "codec/plan/formats.hpp"

namespace gpujpeg::gpu {

class Coverer {
 public:
  explicit Coverer(const Context& context) : strips_(context, cuda::MemoryKind::pinned) {}

  /// In one launch, if kernels can reach both pictures. The last call's work must have finished.
  void copy_regions(const Image& to, const Image& from, std::span<const Region> regions,
                    cuda::Stream stream);

 private:
  Scratch strips_;
};

}  // namespace gpujpeg::gpu
