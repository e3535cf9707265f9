#include "gpujpeg/decoder.hpp"

#include <algorithm>
#include <vector>

#include "codec/backend.hpp"
#include "codec/color.hpp"
#include "codec/formats.hpp"
#include "codec/in_flight.hpp"
#include "codec/limits.hpp"

namespace gpujpeg {
namespace {

detail::DecodeJob plan_job(syntax::Bytes jpeg, const Image& image) {
  check_description(image);
  if (const FormatInfo& format = format_info(image.format); !format.decodable) {
    fail(ErrorKind::invalid_argument, "the decoder cannot write ", format.name);
  }
  detail::DecodeJob job{jpeg, parse_within_limits(jpeg, syntax::Reach::all_scans), {}, image};
  job.color = color_transform(job.parsed.meaning.model, color_model_of(image));
  const syntax::Size size = job.parsed.frame.size;
  if (image.width != size.width || image.height != size.height) {
    fail(ErrorKind::invalid_argument, "the JPEG is ", size.width, "x", size.height,
         ", but the picture for it is ", image.width, "x", image.height);
  }
  return job;
}

void check_previous(const Image& previous, const Image& image) {
  check_image(previous);
  if (previous.format != image.format || previous.width != image.width ||
      previous.height != image.height || previous.planes[0].data == image.planes[0].data) {
    fail(ErrorKind::invalid_argument,
         "the previous picture must be another one of the same size and format");
  }
}

// Neighbouring intervals make one run of MCUs. A run is the end of a row, whole rows, and the
// start of a row.
std::vector<Region> regions_of(const syntax::ParsedJpeg& parsed, std::span<const int> intervals) {
  const syntax::Frame& frame = parsed.frame;
  const syntax::Scan& scan = parsed.scans[0];
  if (parsed.coding != Coding::sequential || scan.members.size() != frame.components.size()) {
    fail(ErrorKind::unsupported, "only a JPEG of one sequential scan can be patched");
  }
  const auto [width, height] = frame.mcu_pixels();
  const std::int64_t row = scan.mcus.width;
  const auto start_of = [&](std::int64_t interval) {
    return std::clamp<std::int64_t>(interval * std::int64_t(scan.interval_mcus()), 0,
                                    scan.mcus.area());
  };
  std::vector<Region> regions;
  for (auto next = intervals.begin(); next != intervals.end();) {
    std::int64_t after = *next;
    std::int64_t mcu = start_of(after);
    for (; next != intervals.end() && *next == after; ++next) ++after;
    for (const std::int64_t end = start_of(after); mcu < end;) {
      const std::int64_t across = std::min(end - mcu, row - mcu % row);
      const std::int64_t down = across == row ? (end - mcu) / row : 1;
      regions.push_back({int(mcu % row) * width, int(mcu / row) * height, int(across) * width,
                         int(down) * height});
      mcu += across * down;
    }
  }
  return regions;
}

}  // namespace

struct Decoder::State : InFlight<detail::DecodeJob, detail::DecoderBackend> {
  using InFlight::InFlight;

  detail::Decoded last;
};

Decoder::Decoder(std::unique_ptr<State> state) : state_(std::move(state)) {}
Decoder::Decoder(Decoder&&) noexcept = default;
Decoder& Decoder::operator=(Decoder&&) noexcept = default;
Decoder::~Decoder() = default;

Result<Decoder> Decoder::create(const Device& device) {
  return guarded([&] { return Decoder(std::make_unique<State>(device.backend_->make_decoder())); });
}

Status Decoder::prepare(const Image& image) {
  return guarded([&] {
    check_description(image);
    state_->idle_worker().prepare(image);
  });
}

Result<MemoryUse> Decoder::memory_needed(std::span<const std::uint8_t> jpeg,
                                         const Image& image) const {
  return guarded([&] { return state_->worker().memory_needed(plan_job(jpeg, image)); });
}

Status Decoder::submit(std::span<const std::uint8_t> jpeg, const Image& image, CudaStream stream) {
  return guarded([&] {
    check_image(image);
    const detail::DecodeJob job = plan_job(jpeg, image);
    if (const auto& fault = job.parsed.later_fault) fail(fault->kind, fault->message);
    state_->submit(job, stream);
  });
}

Status Decoder::collect() {
  state_->last = {};
  return guarded([&] { state_->last = state_->collect(); });
}

bool Decoder::had_spare_bytes() const { return state_->last.had_spare_bytes; }

Status Decoder::decode(std::span<const std::uint8_t> jpeg, const Image& image, CudaStream stream) {
  if (Status submitted = submit(jpeg, image, stream); !submitted) return submitted;
  return collect();
}

Status Decoder::conceal(std::span<const std::uint8_t> jpeg, const Image& image,
                        const Image* previous, CudaStream stream) {
  return guarded([&] {
    check_image(image);
    detail::DecodeJob job = plan_job(jpeg, image);
    if (previous != nullptr) check_previous(*previous, image);
    const Salvage salvaged = salvage(jpeg, job.parsed);
    job.salvage = &salvaged;
    job.previous = previous;
    state_->submit(job, stream);
    state_->collect();
  });
}

Status Decoder::patch(std::span<const std::uint8_t> jpeg, std::span<const int> intervals,
                      const Image& image, const Image& previous, CudaStream stream) {
  return guarded([&] {
    check_image(image);
    const detail::DecodeJob job = plan_job(jpeg, image);
    check_previous(previous, image);
    state_->idle_worker().copy_regions(image, previous, regions_of(job.parsed, intervals), stream);
  });
}

}  // namespace gpujpeg
