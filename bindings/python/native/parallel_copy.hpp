// Copies a batch's JPEGs into Python's objects. Filling fresh memory takes several times as
// long as encoding does, so threads share the work.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <future>
#include <span>
#include <vector>

namespace gpujpeg::bindings {

struct Copy {
  std::span<const std::uint8_t> from;
  void* to;
};

inline void copy_in_parallel(std::span<const Copy> copies) {
  constexpr std::size_t bytes_worth_a_thread = 1 << 20;
  constexpr std::size_t most_helpers = 3;
  std::size_t bytes = 0;
  for (const Copy& copy : copies) bytes += copy.from.size();
  const std::size_t shares = 1 + std::min(bytes / bytes_worth_a_thread, most_helpers);
  const auto copy_share = [&](std::size_t share) {
    for (std::size_t at = share * copies.size() / shares; at < (share + 1) * copies.size() / shares;
         ++at)
      std::memcpy(copies[at].to, copies[at].from.data(), copies[at].from.size());
  };
  std::vector<std::future<void>> helpers;
  for (std::size_t share = 1; share < shares; ++share)
    helpers.push_back(std::async(copy_share, share));
  copy_share(0);
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace gpujpeg::bindings
