// Where the codec runs, and memory that suits that place.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "gpujpeg/image.hpp"
#include "gpujpeg/result.hpp"

// CUDA's own handle types, so that this header needs none of CUDA's.
struct CUctx_st;
struct CUstream_st;

namespace gpujpeg {

using CudaContext = CUctx_st*;    ///< A CUcontext.
using CudaStream = CUstream_st*;  ///< A CUstream or cudaStream_t.

/// Both backends give the same bytes and the same pixels.
enum class Backend { cuda, cpu };

/// Shared bytes. A buffer may outlive whatever made it, and any thread may release it.
class Buffer {
 public:
  Buffer() = default;
  Buffer(std::shared_ptr<std::uint8_t> data, std::size_t size)
      : data_(std::move(data)), size_(size) {}

  std::uint8_t* data() const { return data_.get(); }
  std::size_t size() const { return size_; }
  std::span<const std::uint8_t> bytes() const { return {data(), size_}; }

  /// Shares the first `size` bytes, or as many as there are.
  Buffer first(std::size_t size) const { return {data_, std::min(size, size_)}; }

 private:
  std::shared_ptr<std::uint8_t> data_;
  std::size_t size_ = 0;
};

/// Beyond the CUDA context itself. The cpu backend needs neither kind.
struct MemoryUse {
  std::size_t device_bytes = 0;
  std::size_t pinned_bytes = 0;
};

struct GpuInfo {
  int cuda_device_id;
  std::string name;
  int compute_major;
  int compute_minor;
  int multiprocessors;
  std::size_t memory_bytes;
};

/// Creates no context. Where there is no GPU, the error says why.
Result<std::vector<GpuInfo>> list_gpus();

class Device;

namespace detail {
class DeviceBackend;
const std::shared_ptr<DeviceBackend>& backend_of(const Device& device);
}  // namespace detail

/// A cheap, thread-safe handle to the CPU or to one CUDA context.
/// The library makes that context current for each call and then restores the caller's.
class Device {
 public:
  static Device cpu();

  /// The primary context of a GPU. The error says why there is none: no driver, no such
  /// device, or a build without CUDA.
  static Result<Device> open(int cuda_device_id = 0);

  /// Somebody else's context. `owner` is held for as long as anything made from this Device lives.
  static Result<Device> adopt(CudaContext context, std::shared_ptr<void> owner = {});

  Backend backend() const;
  std::string name() const;

  /// Memory::host is pinned on the cuda backend. The cpu backend has no other kind.
  Result<Buffer> allocate(Memory memory, std::size_t bytes) const;

  /// Copies between any two kinds of memory, and waits until that is done.
  Status copy(void* destination, const void* source, std::size_t bytes) const;

 private:
  friend const std::shared_ptr<detail::DeviceBackend>& detail::backend_of(const Device& device);
  explicit Device(std::shared_ptr<detail::DeviceBackend> backend);

  std::shared_ptr<detail::DeviceBackend> backend_;
};

}  // namespace gpujpeg
