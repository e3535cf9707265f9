#include "codec/gpu/queue.hpp"

#include <atomic>
#include <chrono>
#include <mutex>

namespace gpujpeg::gpu {
namespace {

// A lone stream spins, for the lowest latency. Among many, the GPU is the bottleneck and spinning
// would only take a core each.
constexpr int most_spinning = 2;
std::atomic<int> busy_queues{0};

// A thread with several frames in flight seldom has long to wait for the oldest, and on some hosts
// takes so long to wake that the GPU runs dry. So one thread at a time looks before it sleeps.
bool happens_soon(cuda::Event event) {
  constexpr std::chrono::microseconds soon{60};
  static std::mutex looking;
  const std::unique_lock lock(looking, std::try_to_lock);
  const auto deadline = std::chrono::steady_clock::now() + soon;
  while (lock && std::chrono::steady_clock::now() < deadline) {
    if (cuda::has_happened(event)) return true;
  }
  return false;
}

}  // namespace

Queue::Queue(const Context& context) : context_(context) {
  const Context::Scope scope(context);
  own_stream_ = context.own(cuda::create_stream(), cuda::destroy_stream);
  spin_event_ = context.own(cuda::create_event(cuda::Waiting::spin), cuda::destroy_event);
  sleep_event_ = context.own(cuda::create_event(cuda::Waiting::sleep), cuda::destroy_event);
}

Queue::~Queue() {
  try {
    wait();
  } catch (const cuda::DeviceError&) {
    // A device that has failed runs nothing more.
  }
}

// An event costs a CPU that has just woken nine microseconds, so there is one only if it is needed.
[[gnu::hot]] void Queue::mark_end() {
  const bool spins = busy_queues < most_spinning;
  if (spins && stream_ == own_stream_.get()) {
    end_ = nullptr;
  } else {
    end_ = (spins ? spin_event_ : sleep_event_).get();
    cuda::record(end_, stream_);
  }
  if (!std::exchange(is_busy_, true)) ++busy_queues;
}

bool Queue::is_any_busy() { return busy_queues > 0; }

bool Queue::has_ended() const {
  return end_ != nullptr ? cuda::has_happened(end_) : cuda::is_idle(stream_);
}

bool Queue::is_ready() const {
  const Context::Scope scope(context_);
  return !is_busy_ || has_ended();
}

[[gnu::hot]] void Queue::wait() {
  if (!std::exchange(is_busy_, false)) return;
  struct Finished {
    ~Finished() { --busy_queues; }
  } const finished;
  const Context::Scope scope(context_);
  if (end_ == sleep_event_.get()) {
    if (!happens_soon(end_)) cuda::wait(end_);
    return;
  }
  // Asking again and again sees the end a little sooner than the driver's own spinning does, on a
  // CPU that has just woken. But it would hold up the calls of other queues.
  while (busy_queues == 1) {
    if (has_ended()) return;
  }
  end_ != nullptr ? cuda::wait(end_) : cuda::wait(stream_);
}

}  // namespace gpujpeg::gpu
