// Tells pinned host memory from ordinary memory.
#pragma once

#include <cstdint>
#include <span>

namespace gpujpeg::gpu {

/// Whether kernels can reach all of those bytes. Some context must be current.
bool is_pinned(std::span<const std::uint8_t> bytes);

/// While this lives, is_pinned() knows that memory without asking the driver, which takes a CPU
/// that has just woken ten microseconds.
class PinnedRecord {
 public:
  explicit PinnedRecord(std::span<const std::uint8_t> memory);
  PinnedRecord(const PinnedRecord&) = delete;
  PinnedRecord& operator=(const PinnedRecord&) = delete;
  ~PinnedRecord();

 private:
  std::uintptr_t end_;
};

}  // namespace gpujpeg::gpu
