// A stand-in libcuda.so.1 with one GPU whose memory is the host's, as the kernel emulator's is.
//
// Copies happen at once. Behind a host function, which the tests use to make a stream slow, they
// happen only when the stream is waited for, so that a missing wait shows as stale pixels.
#include <cuda.h>

#include <cstdlib>
#include <cstring>
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

struct CUctx_st {};

struct CUstream_st {
  std::mutex mutex;
  bool held = false;
  std::vector<std::function<void()>> queue;
};

namespace {

constexpr size_t pitch_alignment = 512;

thread_local std::vector<CUcontext> context_stack;

CUresult enqueue(CUstream stream, std::function<void()> work) {
  if (context_stack.empty()) return CUDA_ERROR_INVALID_CONTEXT;
  if (stream) {
    const std::lock_guard lock(stream->mutex);
    if (stream->held) {
      stream->queue.push_back(std::move(work));
      return CUDA_SUCCESS;
    }
  }
  work();
  return CUDA_SUCCESS;
}

char* address(CUmemorytype type, const void* host, CUdeviceptr device) {
  return type == CU_MEMORYTYPE_HOST ? static_cast<char*>(const_cast<void*>(host))
                                    : reinterpret_cast<char*>(device);
}

template <typename T, typename Value>
CUresult answer(T* result, Value value) {
  *result = value;
  return CUDA_SUCCESS;
}

}  // namespace

// cuda.h points these names at later versions than libgstcuda asks for.
#undef cuStreamDestroy
extern "C" CUresult cuCtxCreate_v2(CUcontext* context, unsigned /*flags*/, CUdevice /*device*/) {
  context_stack.push_back(new CUctx_st);
  return answer(context, context_stack.back());
}
extern "C" CUresult cuStreamDestroy(CUstream stream) { return cuStreamDestroy_v2(stream); }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): cuda.h has its own style.
CUresult cuInit(unsigned /*flags*/) { return CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int* version) { return answer(version, 12000); }
CUresult cuGetErrorName(CUresult /*error*/, const char** text) { return answer(text, "error"); }
CUresult cuGetErrorString(CUresult /*error*/, const char** text) { return answer(text, "error"); }

CUresult cuDeviceGetCount(int* count) { return answer(count, 1); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return ordinal == 0 ? answer(device, 0) : CUDA_ERROR_INVALID_DEVICE;
}
CUresult cuDeviceGetName(char* name, int size, CUdevice /*device*/) {
  std::strncpy(name, "Stand-in", size);
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  return answer(value, attribute == CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT ? pitch_alignment : 0);
}
CUresult cuDeviceCanAccessPeer(int* can, CUdevice /*device*/, CUdevice /*peer*/) {
  return answer(can, 0);
}

CUresult cuCtxDestroy(CUcontext context) {
  delete context;
  return CUDA_SUCCESS;
}
CUresult cuCtxPushCurrent(CUcontext context) {
  context_stack.push_back(context);
  return CUDA_SUCCESS;
}
CUresult cuCtxPopCurrent(CUcontext* context) {
  if (context_stack.empty()) return CUDA_ERROR_INVALID_CONTEXT;
  if (context) *context = context_stack.back();
  context_stack.pop_back();
  return CUDA_SUCCESS;
}
CUresult cuCtxSynchronize() { return CUDA_SUCCESS; }

CUresult cuMemAllocHost(void** data, size_t bytes) { return answer(data, std::calloc(bytes, 1)); }
CUresult cuMemFreeHost(void* data) {
  std::free(data);
  return CUDA_SUCCESS;
}
CUresult cuMemAllocPitch(CUdeviceptr* data, size_t* pitch, size_t row_bytes, size_t rows,
                         unsigned /*element_bytes*/) {
  *pitch = (row_bytes + pitch_alignment - 1) / pitch_alignment * pitch_alignment;
  void* memory = std::aligned_alloc(pitch_alignment, rows * *pitch);
  return answer(data, reinterpret_cast<CUdeviceptr>(std::memset(memory, 0, rows * *pitch)));
}
CUresult cuMemFree(CUdeviceptr data) { return cuMemFreeHost(reinterpret_cast<void*>(data)); }

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream stream) {
  return enqueue(stream, [c = *copy] {
    const char* from = address(c.srcMemoryType, c.srcHost, c.srcDevice) + c.srcXInBytes;
    char* to = address(c.dstMemoryType, c.dstHost, c.dstDevice) + c.dstXInBytes;
    for (size_t row = 0; row < c.Height; ++row) {
      std::memcpy(to + (c.dstY + row) * c.dstPitch, from + (c.srcY + row) * c.srcPitch,
                  c.WidthInBytes);
    }
  });
}
CUresult cuMemcpy2D(const CUDA_MEMCPY2D* copy) { return cuMemcpy2DAsync(copy, nullptr); }
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return enqueue(stream, [=] {
    std::memcpy(reinterpret_cast<void*>(to), reinterpret_cast<void*>(from), bytes);
  });
}

CUresult cuStreamCreate(CUstream* stream, unsigned /*flags*/) {
  return answer(stream, new CUstream_st);
}
CUresult cuStreamDestroy_v2(CUstream stream) {
  delete stream;
  return CUDA_SUCCESS;
}
CUresult cuLaunchHostFunc(CUstream stream, CUhostFn /*function*/, void* /*data*/) {
  const std::lock_guard lock(stream->mutex);
  stream->held = true;
  return CUDA_SUCCESS;
}
CUresult cuStreamSynchronize(CUstream stream) {
  if (!stream) return CUDA_SUCCESS;
  const std::lock_guard lock(stream->mutex);
  for (const auto& work : std::exchange(stream->queue, {})) work();
  stream->held = false;
  return CUDA_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
