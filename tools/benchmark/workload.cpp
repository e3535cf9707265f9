#include "tools/benchmark/workload.hpp"

#include <vector>

#include "gpujpeg/decoder.hpp"
#include "tools/benchmark/libjpeg.hpp"

namespace gpujpeg::benchmark {
namespace {

std::size_t frame_bytes(const Image& image) {
  return packed_size(image.format, image.width, image.height);
}

void decode_on_cpu(std::span<const std::uint8_t> jpeg, const Image& image) {
  must(must(Decoder::create(Device::cpu())).decode(jpeg, image));
}

/// YUV keeps its chroma. RGB on the host is a still picture and keeps it too; on the GPU it is
/// video, and gets what gpujpegenc gives it.
Sampling sampling_for(PixelFormat format, Memory memory) {
  const FormatInfo& info = format_info(format);
  return info.is_rgb && memory == Memory::device ? Sampling::yuv420 : info.sampling;
}

}  // namespace

Buffer encode_on_cpu(const Image& image, const EncodeSettings& settings, Tuning tuning) {
  return must(must(Encoder::create(Device::cpu())).encode(image, tuning, settings));
}

int restart_interval_for(const Image& image, const EncodeSettings& settings) {
  return must(probe(encode_on_cpu(image, settings).bytes())).restart_interval;
}

Buffer copy_to(const Device& device, Memory memory, std::span<const std::uint8_t> bytes) {
  Buffer copy = must(device.allocate(memory, bytes.size()));
  must(device.copy(copy.data(), bytes.data(), bytes.size()));
  return copy;
}

Buffer blank_pixels(const Device& device, Memory memory, const Image& layout) {
  return copy_to(device, memory, std::vector<std::uint8_t>(frame_bytes(layout), 0x5a));
}

Image Workload::image_at(std::uint8_t* data, Memory memory) const {
  Image image = packed_image(layout.format, layout.width, layout.height, data, memory);
  image.color = layout.color;
  return image;
}

Buffer Workload::blank_frame(const Device& device, Memory memory) const {
  return blank_pixels(device, memory, layout);
}

Buffer Workload::decode(std::span<const std::uint8_t> bytes) const {
  Buffer frame = must(Device::cpu().allocate(Memory::host, frame_bytes(layout)));
  decode_on_cpu(bytes, image_at(frame.data()));
  return frame;
}

WorkloadMaker::WorkloadMaker(Device device, Picture picture, Variation variation)
    : device_(std::move(device)), picture_(std::move(picture)), variation_(variation) {}

Workload WorkloadMaker::make(const Case& kind) {
  const PixelFormat format = variation_.format.value_or(kind.format);
  Workload workload{
      .task = kind.task,
      .layout = {format, picture_.width, picture_.height, variation_.color, kind.memory},
      .settings = {variation_.quality.value_or(kind.quality), sampling_for(format, kind.memory),
                   kind.restart_markers ? variation_.restart_interval : 0},
      .frames_in_flight = kind.task == Task::decode_many ? variation_.frames_in_flight : 1,
      .is_cached = kind.is_cached,
      .is_paced = kind.is_paced,
      .tuning = variation_.tuning};
  if (!raw_frames_.contains(format)) raw_frames_[format] = convert(workload);
  workload.raw = raw_frames_[format];

  const Image source = workload.image_at(workload.raw.data());
  if (workload.settings.restart_interval == automatic_restart_interval) {
    workload.settings.restart_interval = restart_interval_for(source, workload.settings);
  }

  // What libjpeg-turbo cannot do by itself, it does inside the cpu backend.
  if (!libjpeg_handles(source) || workload.tuning != Tuning::exact) {
    workload.jpeg = copy_to(device_, Memory::host,
                            encode_on_cpu(source, workload.settings, workload.tuning).bytes());
    workload.decoded = workload.decode(workload.jpeg.bytes());
    return workload;
  }
  workload.jpeg =
      copy_to(device_, Memory::host, LibjpegEncoder().encode(source, workload.settings));
  workload.decoded = must(Device::cpu().allocate(Memory::host, workload.raw.size()));
  LibjpegDecoder().decode(workload.jpeg.bytes(), workload.image_at(workload.decoded.data()));
  return workload;
}

Buffer WorkloadMaker::convert(const Workload& workload) {
  const Image rgb = picture_.image();
  if (workload.layout.format == rgb.format && workload.layout.color == rgb.color) {
    return copy_to(device_, Memory::host, {rgb.planes[0].data, frame_bytes(rgb)});
  }
  // The decoder writes every format and colour space, and quality 100 loses next to nothing.
  const Buffer jpeg = encode_on_cpu(rgb, {100, format_info(workload.layout.format).sampling, 0});
  Buffer frame = must(device_.allocate(Memory::host, frame_bytes(workload.layout)));
  decode_on_cpu(jpeg.bytes(), workload.image_at(frame.data()));
  return frame;
}

}  // namespace gpujpeg::benchmark
