#include "cuda/platform/runtime.hpp"

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <atomic>

#include "cuda/platform/entry.hpp"

namespace gpujpeg::cuda {
namespace {

// Launches may overlap only if every kernel waits for the one before it, which code for GPUs before
// Hopper does not. Loading any such code clears this.
std::atomic<bool> launches_overlap{true};

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the next launch would report it again.
  const std::string message = std::string(action) + ": " + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation) throw OutOfMemory(message);
  throw DeviceError(message);
}

bool is_done(cudaError_t status) {
  if (status == cudaErrorNotReady) return false;
  check(status, "waiting for the GPU");
  return true;
}

// The runtime has no calls for contexts, and linking libcuda would stop the plugin from loading
// on a machine without a driver.
template <typename Function>
Function* driver_function(const char* name) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  const auto status = cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault);
#else
  const auto status = cudaGetDriverEntryPoint(name, &function, cudaEnableDefault);
#endif
  check(status, "loading the NVIDIA driver");
  if (function == nullptr) throw DeviceError(std::string("the NVIDIA driver lacks ") + name);
  return reinterpret_cast<Function*>(function);
}

#define GPUJPEG_DRIVER_FUNCTION(name) driver_function<decltype(name)>(#name)

struct Driver {
  decltype(&cuDevicePrimaryCtxRetain) retain = GPUJPEG_DRIVER_FUNCTION(cuDevicePrimaryCtxRetain);
  decltype(&cuDevicePrimaryCtxRelease) release = GPUJPEG_DRIVER_FUNCTION(cuDevicePrimaryCtxRelease);
  decltype(&cuCtxGetCurrent) current = GPUJPEG_DRIVER_FUNCTION(cuCtxGetCurrent);
  decltype(&cuCtxPushCurrent) push = GPUJPEG_DRIVER_FUNCTION(cuCtxPushCurrent);
  decltype(&cuCtxPopCurrent) pop = GPUJPEG_DRIVER_FUNCTION(cuCtxPopCurrent);
  decltype(&cuPointerGetAttributes) describe = GPUJPEG_DRIVER_FUNCTION(cuPointerGetAttributes);
  decltype(&cuLaunchKernelEx) launch = GPUJPEG_DRIVER_FUNCTION(cuLaunchKernelEx);
  decltype(&cuStreamSynchronize) wait = GPUJPEG_DRIVER_FUNCTION(cuStreamSynchronize);
  decltype(&cuStreamQuery) query = GPUJPEG_DRIVER_FUNCTION(cuStreamQuery);
};

const Driver& driver() {
  static const Driver functions;
  return functions;
}

// The runtime's error codes have the same values as the driver's.
void check_driver(CUresult status, const char* action) {
  check(static_cast<cudaError_t>(status), action);
}

// What the driver knows of an address. For ordinary host memory, that is nothing.
struct Allocation {
  CUdeviceptr pointer;
  unsigned type = 0;
  CUdeviceptr on_device = 0;
  CUdeviceptr start = 0;
  std::size_t size = 0;

  explicit Allocation(const void* address) : pointer(reinterpret_cast<CUdeviceptr>(address)) {
    CUpointer_attribute wanted[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    void* answers[] = {&type, &on_device, &start, &size};
    check_driver(driver().describe(4, wanted, answers, pointer), "looking up an address");
  }

  std::size_t bytes_left() const { return pointer - start < size ? size - (pointer - start) : 0; }
};

}  // namespace

int device_count() {
  int version = 0;
  if (cudaDriverGetVersion(&version) != cudaSuccess || version == 0) {
    throw DeviceError("no NVIDIA driver is installed");
  }
  int count = 0;
  check(cudaGetDeviceCount(&count), "looking for a GPU");
  return count;
}

DeviceProperties device_properties(int device_id) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device_id), "identifying the GPU");
  return {properties.name, properties.major, properties.minor, properties.multiProcessorCount,
          properties.totalGlobalMem};
}

Context retain_primary_context(int device_id) {
  Context context = nullptr;
  check_driver(driver().retain(&context, device_id), "creating a CUDA context");
  return context;
}

void release_primary_context(int device_id) noexcept { driver().release(device_id); }

[[gnu::hot]] void push_context(Context context) {
  check_driver(driver().push(context), "entering the CUDA context");
}

[[gnu::hot]] void pop_context() noexcept {
  Context popped = nullptr;
  driver().pop(&popped);
}

int current_device() {
  int device_id = 0;
  check(cudaGetDevice(&device_id), "identifying the GPU");
  return device_id;
}

int current_multiprocessors() {
#if CUDART_VERSION >= 12050
  // An older driver lacks this, and green contexts too.
  void* function = nullptr;
  cudaGetDriverEntryPointByVersion("cuCtxGetDevResource", &function, 12040, cudaEnableDefault);
  auto* const get_resource = reinterpret_cast<decltype(&cuCtxGetDevResource)>(function);
  Context context = nullptr;
  CUdevResource resource{};
  if (get_resource != nullptr && driver().current(&context) == CUDA_SUCCESS &&
      get_resource(context, &resource, CU_DEV_RESOURCE_TYPE_SM) == CUDA_SUCCESS) {
    return static_cast<int>(resource.sm.smCount);
  }
  cudaGetLastError();
#endif
  int count = 0;
  check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, current_device()),
        "identifying the GPU");
  return count;
}

std::uint8_t* allocate(MemoryKind kind, std::size_t bytes) {
  const bool pinned = kind == MemoryKind::pinned;
  void* memory = nullptr;
  const auto status =
      pinned ? cudaHostAlloc(&memory, bytes, cudaHostAllocPortable | cudaHostAllocMapped)
             : cudaMalloc(&memory, bytes);
  const std::string action = "allocating " + std::to_string(bytes) + " bytes of " +
                             (pinned ? "pinned" : "GPU") + " memory";
  check(status, action.c_str());
  return static_cast<std::uint8_t*>(memory);
}

void release(MemoryKind kind, std::uint8_t* memory) noexcept {
  if (kind == MemoryKind::pinned) {
    cudaFreeHost(memory);
  } else {
    cudaFree(memory);
  }
}

void mark_unused(const void* /*memory*/, std::size_t /*bytes*/) noexcept {}
void mark_used(const void* /*memory*/, std::size_t /*bytes*/) noexcept {}

std::size_t allocated_bytes_from(const void* address) { return Allocation(address).bytes_left(); }

bool is_pinned(const void* address, std::size_t bytes) {
  const Allocation found(address);
  return found.type == CU_MEMORYTYPE_HOST && found.on_device == found.pointer &&
         found.bytes_left() >= bytes;
}

Stream default_stream() { return cudaStreamLegacy; }

Stream create_stream() {
  Stream stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a CUDA stream");
  return stream;
}

void destroy_stream(Stream stream) noexcept { cudaStreamDestroy(stream); }

void wait(Stream stream) { check_driver(driver().wait(stream), "waiting for the GPU"); }

[[gnu::hot]] bool is_idle(Stream stream) {
  return is_done(static_cast<cudaError_t>(driver().query(stream)));
}

Event create_event(Waiting waiting) {
  const unsigned flags =
      cudaEventDisableTiming | (waiting == Waiting::sleep ? cudaEventBlockingSync : 0);
  Event event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "creating a CUDA event");
  return event;
}

void destroy_event(Event event) noexcept { cudaEventDestroy(event); }

void record(Event event, Stream stream) {
  check(cudaEventRecord(event, stream), "queueing GPU work");
}

void wait(Event event) { check(cudaEventSynchronize(event), "waiting for the GPU"); }

void wait_until_idle() { check(cudaDeviceSynchronize(), "waiting for the GPU"); }

bool has_happened(Event event) { return is_done(cudaEventQuery(event)); }

void wait_async(Event event, Stream stream) {
  check(cudaStreamWaitEvent(stream, event), "queueing GPU work");
}

void copy_async(void* to, const void* from, std::size_t bytes, Stream stream) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copying memory");
}

void copy_async(Rows<std::uint8_t> to, Rows<const std::uint8_t> from, std::size_t row_bytes,
                std::size_t rows, Stream stream) {
  if (to.stride_bytes == row_bytes && from.stride_bytes == row_bytes) {
    return copy_async(to.data, from.data, row_bytes * rows, stream);
  }
  check(cudaMemcpy2DAsync(to.data, to.stride_bytes, from.data, from.stride_bytes, row_bytes, rows,
                          cudaMemcpyDefault, stream),
        "copying a picture");
}

void clear_async(void* memory, std::size_t bytes, Stream stream) {
  check(cudaMemsetAsync(memory, 0, bytes, stream), "clearing GPU memory");
}

void preload_entry(const void* entry, std::size_t shared_bytes) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, entry), "loading the kernels");
  if (attributes.ptxVersion < 90) launches_overlap = false;
  check(cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(shared_bytes)),
        "loading the kernels");
}

void* handle_of(const void* entry) {
  cudaKernel_t kernel = nullptr;
  check(cudaGetKernel(&kernel, entry), "loading the kernels");
  return kernel;
}

// Going through the runtime would cost a CPU that has just woken eight microseconds.
[[gnu::hot]] void launch_entry(void* handle, const Grid& grid, std::size_t shared_bytes,
                               const void* params, Stream stream) {
  auto* const function = static_cast<CUfunction>(handle);
  CUlaunchAttribute overlap{};
  overlap.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
  overlap.value.programmaticStreamSerializationAllowed = 1;
  const CUlaunchConfig config{
      .gridDimX = grid.tiles,
      .gridDimY = 1,
      .gridDimZ = 1,
      .blockDimX = static_cast<unsigned>(grid.threads),
      .blockDimY = 1,
      .blockDimZ = 1,
      .sharedMemBytes = static_cast<unsigned>(shared_bytes - grid.unused_shared_bytes),
      .hStream = stream,
      .attrs = &overlap,
      .numAttrs = launches_overlap ? 1U : 0U};
  void* arguments[] = {const_cast<void*>(params)};
  check_driver(driver().launch(&config, function, arguments, nullptr), "launching a kernel");
}

}  // namespace gpujpeg::cuda
