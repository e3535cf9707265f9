// Puts a lane's work on a stream, and waits for just that work.
#pragma once

#include "codec/backend.hpp"
#include "codec/gpu/context.hpp"

namespace gpujpeg::gpu {

/// Declare it after the memory that its work uses: its destructor waits for that work.
class Queue {
 public:
  explicit Queue(const Context& context);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  /// Calls enqueue(stream), with the order's stream or else the queue's own. If that throws, what
  /// it had queued is finished first, since the caller is then free to release its buffers.
  template <typename Enqueue>
  void start(const detail::Order& order, const Enqueue& enqueue) {
    const Context::Scope scope(context_);
    stream_ = order.stream != nullptr ? order.stream : own_stream_.get();
    try {
      if (order.event != nullptr) cuda::wait_async(order.event, stream_);
      enqueue(stream_);
    } catch (...) {
      mark_end();
      wait();
      throw;
    }
    mark_end();
  }

  /// The same for work that is only a launch, which needs no current context on the own stream.
  /// Entering the context afterwards saves a CPU that has just woken a few microseconds.
  template <typename Launch>
  void start_launch(const detail::Order& order, const Launch& launch) {
    if (order.stream != nullptr || order.event != nullptr) return start(order, launch);
    launch(own_stream_.get());
    start(order, [](cuda::Stream /*stream*/) {});
  }

  /// Whether some queue of this process has work that nobody has waited for.
  static bool is_any_busy();

  /// Whether wait() would return at once.
  bool is_ready() const;
  void wait();

  template <typename Enqueue>
  void run(const detail::Order& order, const Enqueue& enqueue) {
    start(order, enqueue);
    wait();
  }

 private:
  void mark_end();
  bool has_ended() const;

  Context context_;
  std::shared_ptr<CUstream_st> own_stream_;
  std::shared_ptr<CUevent_st> spin_event_;
  std::shared_ptr<CUevent_st> sleep_event_;
  cuda::Stream stream_ = nullptr;
  bool is_busy_ = false;
  cuda::Event end_ = nullptr;  // Follows the work. If null, the work ends with the own stream.
};

}  // namespace gpujpeg::gpu
