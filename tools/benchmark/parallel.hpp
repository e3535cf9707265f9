// Set-up and checking use every core. Nothing that is timed does.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <thread>
#include <vector>

namespace gpujpeg::benchmark {

/// Calls `work` with each index below `count`, and passes on an exception.
template <typename Work>
void for_each_index(std::size_t count, const Work& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> threads(std::clamp(std::thread::hardware_concurrency(), 1U, 32U));
  for (std::future<void>& thread : threads) {
    thread = std::async(std::launch::async, [&] {
      for (std::size_t index = next++; index < count; index = next++) work(index);
    });
  }
  for (std::future<void>& thread : threads) thread.get();
}

}  // namespace gpujpeg::benchmark
