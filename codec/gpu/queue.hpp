// Puts a frame's work on a stream, and waits for just that work.
#pragma once

#include "codec/gpu/context.hpp"

namespace gpujpeg::gpu {

/// Declare it after the memory that its work uses: its destructor waits for that work.
class Queue {
 public:
  explicit Queue(const Context& context) : context_(context) {
    const Context::Scope scope(context);
    own_stream_ = context.own(cuda::create_stream(), cuda::destroy_stream);
    done_ = context.own(cuda::create_event(), [](cuda::Event event) {
      cuda::wait(event);
      cuda::destroy_event(event);
    });
    stream_ = own_stream_.get();
  }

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
      cuda::record(done_.get(), stream_);
      cuda::wait(done_.get());
      throw;
    }
    cuda::record(done_.get(), stream_);
  }

  void wait() const {
    const Context::Scope scope(context_);
    cuda::wait(done_.get());
  }

  template <typename Enqueue>
  void run(const Enqueue& enqueue) {
    start(enqueue);
    wait();
  }

 private:
  Context context_;
  std::shared_ptr<CUstream_st> own_stream_;
  std::shared_ptr<CUevent_st> done_;
  cuda::Stream stream_ = nullptr;
};

}  // namespace gpujpeg::gpu
