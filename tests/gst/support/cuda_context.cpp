#include "cuda_context.hpp"

#include <dlfcn.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudautils.h>

#include "harness.hpp"

namespace gpujpeg::element_tests {
namespace {

/// Calls a function that may be missing from the headers that the tests were built with.
template <typename Return, typename... Args>
Return call_in(void* library, const char* name, Args... args) {
  void* function = dlsym(library, name);
  require(function != nullptr, std::string("finding ") + name);
  return reinterpret_cast<Return (*)(Args...)>(function)(args...);
}

template <typename... Args>
CUresult call_driver(GstCudaContext* context, const char* name, Args... args) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  require(gst_cuda_context_push(context), "making the context current");
  const auto result = call_in<CUresult>(driver, name, args...);
  gst_cuda_context_pop(nullptr);
  return result;
}

/// Mapping for the GPU uploads what the CPU wrote. A write also marks the CPU's copy as stale.
CUdeviceptr device_pointer(GstBuffer* buffer, GstMapFlags mode) {
  GstMemory* memory = gst_buffer_peek_memory(buffer, 0);
  GstMapInfo map;
  require(gst_memory_map(memory, &map, GstMapFlags(mode | int{GST_MAP_CUDA})), "a CUDA map");
  const auto pointer = reinterpret_cast<CUdeviceptr>(map.data);
  gst_memory_unmap(memory, &map);
  return pointer;
}

}  // namespace

bool memory_has_streams() { return dlsym(RTLD_DEFAULT, "gst_cuda_stream_new") != nullptr; }

TestContext::TestContext() {
  require(gst_cuda_load_library() && CuInit(0) == CUDA_SUCCESS, "loading the CUDA driver");
  gst_cuda_memory_init_once();
  GstCudaContext* context = gst_cuda_context_new(0);
  require(context != nullptr, "creating a CUDA context");
  context_.reset(context, gst_object_unref);
  offer_.reset(gst_context_new_cuda_context(context));
}

TestContext::~TestContext() {
  for (const auto& pool : pools_) gst_buffer_pool_set_active(pool.get(), FALSE);
}

GstBufferPool* TestContext::new_pool(const Picture& like) {
  GstBufferPool* pool = pools_.emplace_back(gst_cuda_buffer_pool_new(get())).get();
  GstStructure* config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, parse_caps(like.caps("", in_cuda_memory)).get(),
                                    like.info().size, 0, 0);
  if (memory_has_streams()) {
    const Owned<GstMiniObject> stream(
        call_in<GstMiniObject*>(RTLD_DEFAULT, "gst_cuda_stream_new", get()));
    call_in<void>(RTLD_DEFAULT, "gst_buffer_pool_config_set_cuda_stream", config, stream.get());
  }
  require(gst_buffer_pool_set_config(pool, config), "configuring a CUDA pool");
  return pool;
}

Owned<GstBuffer> TestContext::upload(const Picture& picture) {
  Owned<GstBuffer> buffer = acquire(new_pool(picture));
  write_picture(picture, buffer.get());
  device_pointer(buffer.get(), GST_MAP_READWRITE);
  wait_for_stream_of(buffer.get());
  return buffer;
}

void TestContext::copy_slowly(GstBuffer* from, GstBuffer* to, GstBuffer* on_stream_of) const {
  const CUstream stream = stream_of(on_stream_of);
  require(stream != nullptr, "having a stream");
  const CUhostFn pause = [](void* /*data*/) { g_usleep(G_USEC_PER_SEC / 5); };
  const CUdeviceptr source = device_pointer(from, GST_MAP_READ);
  const CUdeviceptr destination = device_pointer(to, GST_MAP_WRITE);
  require(call_driver(get(), "cuLaunchHostFunc", stream, pause, gpointer{}) == CUDA_SUCCESS &&
              call_driver(get(), "cuMemcpyDtoDAsync_v2", destination, source,
                          gst_buffer_get_size(from), stream) == CUDA_SUCCESS,
          "queueing a slow copy");
}

void TestContext::wait_for_stream_of(GstBuffer* buffer) const {
  require(call_driver(get(), "cuStreamSynchronize", stream_of(buffer)) == CUDA_SUCCESS,
          "waiting for a stream");
}

bool TestContext::is_pinned(GstBuffer* buffer) const {
  const plugin::MappedBytes mapped(buffer);
  unsigned type = 0;
  const CUresult known =
      call_driver(get(), "cuPointerGetAttribute", &type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                  reinterpret_cast<CUdeviceptr>(mapped.bytes().data()));
  return known == CUDA_SUCCESS && type == CU_MEMORYTYPE_HOST;
}

GstCudaContext* context_of(GstBuffer* buffer) {
  GstMemory* memory = gst_buffer_peek_memory(buffer, 0);
  return gst_is_cuda_memory(memory) ? GST_CUDA_MEMORY_CAST(memory)->context : nullptr;
}

CUstream stream_of(GstBuffer* buffer) {
  if (!memory_has_streams()) return nullptr;
  auto* stream =
      call_in<void*>(RTLD_DEFAULT, "gst_cuda_memory_get_stream", gst_buffer_peek_memory(buffer, 0));
  return stream ? call_in<CUstream>(RTLD_DEFAULT, "gst_cuda_stream_get_handle", stream) : nullptr;
}

bool has_flag(GstBuffer* buffer, guint flag) {
  return GST_MEMORY_FLAG_IS_SET(gst_buffer_peek_memory(buffer, 0), flag);
}

}  // namespace gpujpeg::element_tests
