// The cases, and for each the input that every codec gets and the output that is right.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "gpujpeg/device.hpp"
#include "gpujpeg/encoder.hpp"
#include "picture.hpp"

namespace gpujpeg::benchmark {

/// The value, or an exception: any failure ends the measurement that it is part of.
template <typename T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

enum class Task { encode, decode, decode_many };

struct Case {
  std::string_view name;
  Task task;
  Memory memory;  ///< Where the raw frame is. The JPEG is always on the host.
  PixelFormat format;
  int quality;
  bool restart_markers;
  bool has_budget = false;  ///< The size that `quality` gives, with any quality allowed.
};

inline constexpr std::array<Case, 8> cases{{
    {"encode", Task::encode, Memory::device, PixelFormat::i420, 85, false},
    {"encode-restart", Task::encode, Memory::device, PixelFormat::i420, 85, true},
    {"encode-budget", Task::encode, Memory::device, PixelFormat::i420, 85, true, true},
    {"decode-plain", Task::decode, Memory::device, PixelFormat::i420, 85, false},
    {"decode-restart", Task::decode, Memory::device, PixelFormat::i420, 85, true},
    {"encode-host", Task::encode, Memory::host, PixelFormat::rgb, 75, true},
    {"decode-host", Task::decode, Memory::host, PixelFormat::rgb, 75, true},
    {"decode-many", Task::decode_many, Memory::device, PixelFormat::i420, 85, false},
}};

/// What the command line changes about every case.
struct Variation {
  std::optional<PixelFormat> format;
  std::optional<int> quality;
  ColorSpace color{};
  int restart_interval = automatic_restart_interval;
  int frames_in_flight = 8;
};

/// One case at one size. Raw frames have no gaps between rows or planes.
struct Workload {
  Task task;
  Image layout;  ///< Without planes.
  EncodeSettings settings;
  int frames_in_flight;
  Buffer raw{};      ///< Pinned, where there is a GPU.
  Buffer jpeg{};     ///< `raw`, encoded by libjpeg-turbo. Pinned too.
  Buffer decoded{};  ///< `jpeg`, decoded by libjpeg-turbo.

  Image image_at(std::uint8_t* data, Memory memory = Memory::host) const;

  /// Memory for one raw frame, holding no picture: an earlier result must not pass for a new one.
  Buffer blank_frame(const Device& device, Memory memory) const;

  /// Decodes on the CPU, to this workload's format.
  Buffer decode(std::span<const std::uint8_t> bytes) const;
};

/// A copy of `bytes`, which may be in any kind of memory.
Buffer copy_to(const Device& device, Memory memory, std::span<const std::uint8_t> bytes);

/// Makes the workloads of one picture, converting it to each format only once.
class WorkloadMaker {
 public:
  WorkloadMaker(Device device, Picture picture, Variation variation);

  Workload make(const Case& kind);

 private:
  Buffer convert(const Workload& workload);

  Device device_;
  Picture picture_;
  Variation variation_;
  std::map<PixelFormat, Buffer> raw_frames_;
};

}  // namespace gpujpeg::benchmark
