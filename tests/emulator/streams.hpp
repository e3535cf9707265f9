// The emulator's streams. They do their work as late as CUDA might: only once it is waited for.
// So code that lacks a wait finds stale memory, and a test fails.
#pragma once

#include <cstdint>
#include <functional>

#include "cuda/platform/runtime.hpp"

namespace gpujpeg::emulator {

/// All that had been queued on a stream at some moment.
struct StreamPoint {
  cuda::Stream stream = nullptr;
  std::uint64_t serial = 0;
};

/// Any pointer can name a stream.
void enqueue(cuda::Stream stream, std::function<void()> work);
/// The same, but only the default stream needs a current context.
void enqueue_launch(cuda::Stream stream, std::function<void()> work);
StreamPoint end_of(cuda::Stream stream);
bool is_reached(const StreamPoint& point);

/// Does one piece of the work before that point, if any is left.
void step_towards(const StreamPoint& point);
void run_to(const StreamPoint& point);
void run_all();

/// As a lost device does.
void drop_all_work();

}  // namespace gpujpeg::emulator
