// Puts a frame's work on a stream, and waits for just that work.
#pragma once

#include "codec/gpu/context.hpp"

namespace gpujpeg::gpu {

/// Declare it after the memory that its work uses: its destructor waits for that work.
class Queue {
 public:
  explicit Queue(const Context& context);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  /// Chooses the stream for what follows: the caller's, or for null the queue's own.
  void use(cuda::Stream stream) { stream_ = stream != nullptr ? stream : own_stream_.get(); }

  /// Calls enqueue(stream). If that throws, what it had queued is finished first, since the
  /// caller is then free to release its buffers.
  template <typename Enqueue>
  void start(const Enqueue& enqueue) {
    const Context::Scope scope(context_);
    try {
      enqueue(stream_);
    } catch (...) {
      mark_end();
      wait();
      throw;
    }
    mark_end();
  }

  void wait();

  template <typename Enqueue>
  void run(const Enqueue& enqueue) {
    start(enqueue);
    wait();
  }

 private:
  void mark_end();

  Context context_;
  std::shared_ptr<CUstream_st> own_stream_;
  std::shared_ptr<CUevent_st> spin_event_;
  std::shared_ptr<CUevent_st> sleep_event_;
  cuda::Stream stream_ = nullptr;
  cuda::Event pending_ = nullptr;
};

}  // namespace gpujpeg::gpu
