// An application's side of CUDA memory, on a real GPU or on the stand-in driver.
#pragma once

#include <gst/cuda/gstcudabufferpool.h>

#include <memory>
#include <vector>

#include "picture.hpp"

namespace gpujpeg::element_tests {

inline constexpr const char* in_cuda_memory = "(memory:CUDAMemory)";

// libgstcuda's flags, by value because 1.22 lacks the last.
inline constexpr guint need_download = GST_MEMORY_FLAG_LAST << 0;
inline constexpr guint need_upload = GST_MEMORY_FLAG_LAST << 1;
inline constexpr guint need_sync = GST_MEMORY_FLAG_LAST << 2;

/// Whether the running GStreamer gives CUDA memory a stream, as it does from 1.24.
bool memory_has_streams();

class TestContext {
 public:
  TestContext();
  ~TestContext();

  GstCudaContext* get() const { return context_.get(); }
  /// To give to an element.
  GstContext* offer() const { return offer_.get(); }

  /// Configured for such pictures, with a stream where there are streams. The context keeps it.
  GstBufferPool* new_pool(const Picture& like);
  /// A buffer that holds the picture on the GPU, and needs a download for the CPU to see it.
  Owned<GstBuffer> upload(const Picture& picture);

  /// Queues a pause and then a copy on the stream of `on_stream_of`, and returns at once.
  void copy_slowly(GstBuffer* from, GstBuffer* to, GstBuffer* on_stream_of) const;
  void wait_for_stream_of(GstBuffer* buffer) const;

  /// Whether the driver has pinned the buffer's bytes. For a real GPU only.
  bool is_pinned(GstBuffer* buffer) const;

 private:
  std::shared_ptr<GstCudaContext> context_;
  Owned<GstContext> offer_;
  std::vector<Owned<GstBufferPool>> pools_;
};

/// Null unless the buffer is in CUDA memory.
GstCudaContext* context_of(GstBuffer* buffer);
CUstream stream_of(GstBuffer* buffer);
bool has_flag(GstBuffer* buffer, guint flag);

}  // namespace gpujpeg::element_tests
