#include "codec/gpu/pinned.hpp"

#include <map>
#include <mutex>

#include "cuda/platform/runtime.hpp"

namespace gpujpeg::gpu {
namespace {

struct Records {
  std::mutex mutex;
  std::map<std::uintptr_t, std::uintptr_t> starts_by_end;
};

// Never destroyed, since a static object of the application may hold a buffer.
Records& records() {
  static Records& all = *new Records;
  return all;
}

std::uintptr_t address_of(std::span<const std::uint8_t> bytes) {
  return reinterpret_cast<std::uintptr_t>(bytes.data());
}

bool is_recorded(std::span<const std::uint8_t> bytes) {
  const std::lock_guard lock(records().mutex);
  const auto found = records().starts_by_end.lower_bound(address_of(bytes) + bytes.size());
  return found != records().starts_by_end.end() && found->second <= address_of(bytes);
}

}  // namespace

bool is_pinned(std::span<const std::uint8_t> bytes) {
  return is_recorded(bytes) || cuda::is_pinned(bytes.data(), bytes.size());
}

PinnedRecord::PinnedRecord(std::span<const std::uint8_t> memory)
    : end_(address_of(memory) + memory.size()) {
  const std::lock_guard lock(records().mutex);
  records().starts_by_end.emplace(end_, address_of(memory));
}

PinnedRecord::~PinnedRecord() {
  const std::lock_guard lock(records().mutex);
  records().starts_by_end.erase(end_);
}

}  // namespace gpujpeg::gpu
