// The cases, and for each the input that every codec gets and the output that is right.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "gpujpeg/decoder.hpp"
#include "gpujpeg/encoder.hpp"
#include "tools/benchmark/must.hpp"
#include "tools/benchmark/picture.hpp"

namespace gpujpeg::benchmark {

enum class Task { encode, decode, decode_many, conceal, patch };
enum class Damage { cut, overwritten };

struct Case {
  std::string_view name;
  Task task;
  Memory memory;  ///< Where the raw frame is. The JPEG is always on the host.
  PixelFormat format;
  int quality;
  bool restart_markers;
  bool has_budget = false;      ///< The size that `quality` gives, with any quality allowed.
  bool is_pageable = false;     ///< The JPEG is in ordinary memory.
  bool is_cached = false;       ///< The caller has only just written the JPEG.
  bool is_paced = false;        ///< The caller sleeps before each frame.
  Damage damage = Damage::cut;  ///< To conceal.
  int lost_percent = 0;         ///< Of the restart intervals, to patch.
};

/// I420 on the GPU, and a JPEG of quality 85 with restart markers.
constexpr Case video_case(std::string_view name, Task task, void (*change)(Case&)) {
  Case kind{name, task, Memory::device, PixelFormat::i420, 85, true};
  change(kind);
  return kind;
}

inline constexpr std::array<Case, 17> cases{{
    {"encode", Task::encode, Memory::device, PixelFormat::i420, 85, false},
    {"encode-restart", Task::encode, Memory::device, PixelFormat::i420, 85, true},
    video_case("encode-budget", Task::encode, [](Case& kind) { kind.has_budget = true; }),
    {"decode-plain", Task::decode, Memory::device, PixelFormat::i420, 85, false},
    {"decode-restart", Task::decode, Memory::device, PixelFormat::i420, 85, true},
    {"encode-host", Task::encode, Memory::host, PixelFormat::rgb, 75, true},
    {"decode-host", Task::decode, Memory::host, PixelFormat::rgb, 75, true},
    {"decode-many", Task::decode_many, Memory::device, PixelFormat::i420, 85, false},
    video_case("decode-cached", Task::decode, [](Case& kind) { kind.is_cached = true; }),
    video_case("decode-pageable", Task::decode, [](Case& kind) { kind.is_pageable = true; }),
    video_case("encode-paced", Task::encode, [](Case& kind) { kind.is_paced = true; }),
    video_case("decode-paced", Task::decode, [](Case& kind) { kind.is_paced = true; }),
    video_case("conceal", Task::conceal, [](Case& kind) { kind.damage = Damage::cut; }),
    video_case("conceal-interval", Task::conceal,
               [](Case& kind) { kind.damage = Damage::overwritten; }),
    video_case("patch-1", Task::patch, [](Case& kind) { kind.lost_percent = 1; }),
    video_case("patch", Task::patch, [](Case& kind) { kind.lost_percent = 5; }),
    video_case("patch-50", Task::patch, [](Case& kind) { kind.lost_percent = 50; }),
}};

/// What the command line changes about every case.
struct Variation {
  std::optional<PixelFormat> format;
  std::optional<int> quality;
  ColorSpace color{};
  int restart_interval = automatic_restart_interval;
  int frames_in_flight = 8;
  View view{};  ///< For the cases that decode one frame at a time.
  Tuning tuning = Tuning::exact;
};

/// One frame of a case at one size. Raw frames have no gaps between rows or planes.
struct Workload {
  Task task;
  Image layout;  ///< Without planes.
  EncodeSettings settings;
  int frames_in_flight;
  bool is_cached = false;
  bool is_paced = false;
  Tuning tuning = Tuning::exact;
  View view{};                        ///< The layout has the size that it gives.
  Buffer raw{};                       ///< Pinned, where there is a GPU.
  Buffer jpeg{};                      ///< `raw`, encoded by libjpeg-turbo. Pinned too.
  Buffer decoded{};                   ///< `jpeg`, decoded by libjpeg-turbo.
  std::vector<int> lost_intervals{};  ///< To patch, from a blank frame.

  bool is_whole() const { return view.scale_denominator == 1 && !view.crop; }
  bool has_loss() const { return task == Task::conceal || task == Task::patch; }

  Image image_at(std::uint8_t* data, Memory memory = Memory::host) const;

  Buffer blank_frame(const Device& device, Memory memory) const;

  /// Decodes on the CPU, to this workload's format.
  Buffer decode(std::span<const std::uint8_t> bytes) const;
};

/// A copy of `bytes`, which may be in any kind of memory.
Buffer copy_to(const Device& device, Memory memory, std::span<const std::uint8_t> bytes);

/// Memory for an image's pixels that holds no picture, so an earlier result cannot pass for a new
/// one. It has been written, so no page fault is timed.
Buffer blank_pixels(const Device& device, Memory memory, const Image& layout);

Buffer encode_on_cpu(const Image& image, const EncodeSettings& settings,
                     Tuning tuning = Tuning::exact);

/// The restart interval that our encoder ends up with, for libjpeg-turbo to be given.
int restart_interval_for(const Image& image, const EncodeSettings& settings);

/// Makes the workloads of one picture, converting it to each format only once. Budgets, damage and
/// ordinary memory are left to ClipMaker.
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
