#include "tools/benchmark/clip.hpp"

#include <numeric>
#include <random>

#include "gpujpeg/decoder.hpp"
#include "tools/benchmark/measure.hpp"
#include "tools/benchmark/parallel.hpp"

namespace gpujpeg::benchmark {
namespace {

// Eight 1080p JPEGs are more than a core's own cache holds.
constexpr int frame_count = 8;
// Not a multiple of the block size, so that no two frames have the same blocks.
constexpr int pan_pixels = 3;

Picture pan(Picture picture, int pixels) {
  for (int y = 0; y < picture.height; ++y) {
    Pixel* const row = picture.row(y);
    std::rotate(row, row + pixels % picture.width, row + picture.width);
  }
  return picture;
}

void apply_view(const View& view, Workload& frame) {
  frame.view = view;
  if (frame.is_whole()) return;
  Image& layout = frame.layout;
  layout.width = view.crop ? view.crop->width : (layout.width - 1) / view.scale_denominator + 1;
  layout.height = view.crop ? view.crop->height : (layout.height - 1) / view.scale_denominator + 1;
  frame.decoded = frame.blank_frame(Device::cpu(), Memory::host);
  must(must(Decoder::create(Device::cpu()))
           .decode(frame.jpeg.bytes(), view, frame.image_at(frame.decoded.data())));
}

void damage(Workload& frame, Damage how) {
  const std::size_t size = frame.jpeg.size();
  const std::size_t scan_bytes = scan_of(frame.jpeg.bytes()).size();
  if (how == Damage::cut) {
    frame.jpeg = frame.jpeg.first(size - scan_bytes / 10);
  } else {
    // No Huffman code is all ones, so these bytes are sure to be noticed.
    const std::array<std::uint8_t, 8> ones{0xFF, 0, 0xFF, 0, 0xFF, 0, 0xFF, 0};
    std::copy_n(ones.begin(), std::min(ones.size(), scan_bytes / 4),
                frame.jpeg.data() + size - scan_bytes / 2);
  }
}

std::vector<int> choose_lost_intervals(const Workload& frame, int percent, unsigned seed) {
  const Image& image = frame.layout;
  const Sampling sampling = frame.settings.sampling;
  const int across = sampling == Sampling::yuv420 || sampling == Sampling::yuv422 ? 16 : 8;
  const int down = sampling == Sampling::yuv420 ? 16 : 8;
  const int mcus = (image.width + across - 1) / across * ((image.height + down - 1) / down);
  std::vector<int> all((mcus - 1) / frame.settings.restart_interval + 1);
  std::iota(all.begin(), all.end(), 0);
  std::vector<int> lost;
  std::sample(all.begin(), all.end(), std::back_inserter(lost), (all.size() * percent + 99) / 100,
              std::mt19937(seed));
  return lost;
}

// The GPU is slow to read what a core holds in its cache, and which JPEGs stay there after they are
// made is chance. A copy that the GPU wrote is in no core's cache.
Buffer uncached_copy(const Device& device, const Buffer& jpeg) {
  if (device.backend() != Backend::cuda) return jpeg;
  return copy_to(device, Memory::host, copy_to(device, Memory::device, jpeg.bytes()).bytes());
}

// Makes `decoded` what the cpu backend shows of the frame after a loss.
void lose_part(Workload& frame, const Case& kind, unsigned seed) {
  Decoder decoder = must(Decoder::create(Device::cpu()));
  const Buffer blank = frame.blank_frame(Device::cpu(), Memory::host);
  const Image previous = frame.image_at(blank.data());
  const Image image = frame.image_at(frame.decoded.data());
  if (kind.task == Task::conceal) {
    damage(frame, kind.damage);
    must(decoder.conceal(frame.jpeg.bytes(), image, &previous));
  } else {
    frame.lost_intervals = choose_lost_intervals(frame, kind.lost_percent, seed);
    must(decoder.patch(frame.jpeg.bytes(), frame.lost_intervals, image, previous));
  }
}

}  // namespace

ClipMaker::ClipMaker(const Device& device, const Picture& picture, const Variation& variation)
    : device_(device), view_(variation.view) {
  for (int frame = 0; frame < frame_count; ++frame)
    frames_.emplace_back(device, pan(picture, frame * pan_pixels), variation);
}

Clip ClipMaker::make(const Case& kind) {
  Clip clip(frames_.size());
  for_each_index(clip.size(), [&](std::size_t at) {
    clip[at] = frames_[at].make(kind);
    if (kind.task == Task::decode) apply_view(view_, clip[at]);
    if (clip[at].has_loss()) lose_part(clip[at], kind, at);
    clip[at].jpeg = kind.is_pageable ? copy_to(Device::cpu(), Memory::host, clip[at].jpeg.bytes())
                                     : uncached_copy(device_, clip[at].jpeg);
  });
  if (kind.has_budget) hold_to_budget(clip);
  return clip;
}

// Each frame is told the quality of the one before it, as in a video that has run for a while.
void ClipMaker::hold_to_budget(Clip& clip) const {
  EncodeSettings settings = clip[0].settings;
  settings.max_bytes = clip[0].jpeg.size();
  settings.quality = 100;
  Encoder encoder = must(Encoder::create(device_));
  for (std::size_t at = 0; at < 2 * clip.size(); ++at) {
    Workload& frame = clip[at % clip.size()];
    frame.settings = settings;
    must(encoder.encode(frame.image_at(frame.raw.data()), frame.tuning, settings));
    settings.previous_quality = encoder.quality();
  }
  for_each_index(clip.size(), [&](std::size_t at) {
    Workload& frame = clip[at];
    frame.jpeg = encode_on_cpu(frame.image_at(frame.raw.data()), frame.settings, frame.tuning);
  });
}

}  // namespace gpujpeg::benchmark
