#include "codec/gpu/queue.hpp"

#include <atomic>

namespace gpujpeg::gpu {
namespace {

// A lone stream spins, for the lowest latency. Among many, the GPU is the bottleneck and spinning
// would only take a core each.
constexpr int most_spinning = 2;
std::atomic<int> busy_queues{0};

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

void Queue::mark_end() {
  const cuda::Event event = (busy_queues < most_spinning ? spin_event_ : sleep_event_).get();
  cuda::record(event, stream_);
  if (std::exchange(pending_, event) == nullptr) ++busy_queues;
}

bool Queue::is_any_busy() { return busy_queues > 0; }

bool Queue::is_ready() const {
  const Context::Scope scope(context_);
  return pending_ == nullptr || cuda::has_happened(pending_);
}

void Queue::wait() {
  if (pending_ == nullptr) return;
  struct Finished {
    ~Finished() { --busy_queues; }
  } const finished;
  const cuda::Event event = std::exchange(pending_, nullptr);
  const Context::Scope scope(context_);
  cuda::wait(event);
}

}  // namespace gpujpeg::gpu
