#include "codec/plan/encode_job.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include "codec/failure.hpp"
#include "codec/plan/color.hpp"
#include "codec/plan/formats.hpp"
#include "codec/plan/tuning.hpp"

namespace gpujpeg::detail {
namespace {

constexpr int max_restart_interval = 65535;

Status check_settings(const EncodeSettings& settings) {
  if (settings.quality < 0 || settings.quality > 100) {
    return misuse("quality is ", settings.quality, ", not from 0 to 100");
  }
  if (settings.restart_interval < automatic_restart_interval ||
      settings.restart_interval > max_restart_interval) {
    return misuse("the restart interval is ", settings.restart_interval, ", not from -1 to ",
                  max_restart_interval);
  }
  if (!(settings.previous_quality >= 0 && settings.previous_quality <= 100)) {
    return misuse("the previous quality is ", settings.previous_quality, ", not from 0 to 100");
  }
  if (!chroma_of(settings.sampling))
    return misuse("there is no sampling ", static_cast<int>(settings.sampling));
  return success;
}

// A restart costs about 4.5 bytes: the marker, padding, and DC values coded from zero. That is
// under 2 % of an interval that holds this many luma blocks of even a smooth photograph.
int luma_blocks_per_interval(int quality) {
  if (quality >= 95) return 32;
  if (quality >= 80) return 64;
  return quality >= 30 ? 128 : 256;
}

int choose_restart_interval(const syntax::Scan& first_scan, const EncodeSettings& settings) {
  constexpr std::size_t rtp_interval_limit = 16383;  // RFC 2435 counts them in 14 bits.
  constexpr std::size_t cheap_interval_bytes = 225;
  const std::size_t mcus = first_scan.mcus.area();
  const std::size_t cheap =
      luma_blocks_per_interval(settings.quality) / first_scan.members[0].mcu_blocks.area();
  const std::size_t budget = std::max(settings.max_bytes, mcus * first_scan.flat_mcu_bits() / 8);
  const std::size_t affordable = settings.max_bytes == 0 ? 0 : cheap_interval_bytes * mcus / budget;
  const std::size_t countable = cuda::divide_rounding_up(mcus, rtp_interval_limit);
  return static_cast<int>(std::bit_ceil(std::max({cheap, affordable, countable})));
}

Result<ColorModel> stored_model(const Image& image, const EncodeSettings& settings) {
  switch (settings.stored_colors) {
    case StoredColors::jfif:
      return jfif_color;
    case StoredColors::bt601_video:
      return ColorModel{.space = {Matrix::bt601, Range::limited}};
    case StoredColors::bt709_video:
      return ColorModel{.space = {Matrix::bt709, Range::limited}};
    case StoredColors::rgb:
      if (format_info(image.format).sampling == Sampling::yuv444 &&
          settings.sampling != Sampling::gray)
        return full_range_rgb;
      return misuse("an RGB JPEG needs an RGB or 4:4:4 picture, and a sampling other than grey");
  }
  return misuse("there are no stored colours ", static_cast<int>(settings.stored_colors));
}

Result<int> component_count(const Image& image, const EncodeSettings& settings) {
  if (!settings.alpha) return settings.sampling == Sampling::gray ? 1 : 3;
  if (const FormatInfo& format = format_info(image.format); !format.has_alpha) {
    return misuse("the picture is ", format.name, ", which has no alpha to store");
  }
  if (settings.sampling == Sampling::gray) return misuse("a grey JPEG cannot have alpha");
  if (settings.max_bytes != 0) return misuse("a JPEG with alpha cannot have a budget of bytes");
  return 4;
}

Status plan_anew(const Image& image, Tuning tuning, const EncodeSettings& settings,
                 EncodeJob& job) {
  if (tuning != Tuning::exact && tuning != Tuning::compact)
    return misuse("there is no tuning ", static_cast<int>(tuning));
  const Result<ColorModel> model = stored_model(image, settings);
  if (!model) return model.error();
  const ColorModel& stored = *model;
  Result<syntax::Metadata> metadata = syntax::Metadata::checked(
      stored, settings.alpha, settings.header, settings.orientation, settings.comment);
  if (!metadata) return metadata.error();
  const Result<int> components = component_count(image, settings);
  if (!components) return components.error();

  job.color = color_transform(color_model_of(image), stored);
  job.metadata = *std::move(metadata);
  job.frame = {.size = {image.width, image.height}, .shares_one_table = stored.is_rgb};
  job.scans.clear();
  job.optimize_huffman = settings.optimize_huffman;
  const cuda::Subsampling chroma = *chroma_of(settings.sampling);
  job.ladder = &ladder_for(tuning, *chroma_of(format_info(image.format).sampling), chroma);
  job.rung = cuda::Rung::of(std::max(settings.quality, 1));
  for (int index = 0; index < *components; ++index) {
    const bool is_whole = index == 0 || index == alpha_component;
    const syntax::TableFor use = job.frame.table_for(index);
    job.frame.components.add({stored.is_rgb ? "RGBA"[index] : index + 1,
                              is_whole ? syntax::Size{chroma.x, chroma.y} : syntax::Size{1, 1},
                              tuning == Tuning::exact
                                  ? syntax::standard_quant_table(use, settings.quality)
                                  : syntax::quant_table(*job.ladder, use, job.rung)});
    const bool starts_scan = is_whole || !settings.interleaved;
    syntax::Scan& scan = starts_scan ? job.scans.add_stale() : job.scans[0];
    if (starts_scan) scan.members.clear();
    scan.members.add({index, syntax::standard_dc_table(use), syntax::standard_ac_table(use)});
  }
  for (syntax::Scan& scan : job.scans) {
    scan.lay_out(job.frame);
    scan.restart_interval = settings.restart_interval == automatic_restart_interval
                                ? choose_restart_interval(job.scans[0], settings)
                                : settings.restart_interval;
  }
  return success;
}

auto planned_parts(const Image& image) {
  return std::tie(image.format, image.width, image.height, image.color, image.memory);
}

// It names every field, so that a new one cannot be forgotten.
auto planned_parts(const EncodeSettings& settings) {
  const auto& [quality, sampling, restart_interval, interleaved, optimize_huffman, max_bytes,
               previous_quality, stored_colors, alpha, header, orientation, comment] = settings;
  return std::tie(quality, sampling, restart_interval, interleaved, optimize_huffman, max_bytes,
                  stored_colors, alpha, header, orientation, comment);
}

}  // namespace

[[gnu::hot]] bool PlanInputs::matches(const Image& other, Tuning other_tuning,
                                      const EncodeSettings& other_settings) const {
  return planned_parts(image) == planned_parts(other) && tuning == other_tuning &&
         planned_parts(settings) == planned_parts(other_settings);
}

[[gnu::hot]] Status plan_encoding(const Image& image, Tuning tuning, const EncodeSettings& settings,
                                  EncodeJob& job) {
  GPUJPEG_TRY(check_settings(settings));
  job.image = image;
  job.goal.reset();
  if (job.planned_for && job.planned_for->matches(image, tuning, settings)) return success;

  ++job.plan_number;
  job.planned_for.reset();
  GPUJPEG_TRY(plan_anew(image, tuning, settings, job));
  // Fitted tables take the place of the plan's.
  if (!settings.optimize_huffman) job.planned_for = PlanInputs{image, tuning, settings};
  return success;
}

syntax::Frame EncodeJob::frame_at(cuda::Rung other) const {
  syntax::Frame at_rung = frame;
  for (int index = 0; syntax::Component & component : at_rung.components) {
    component.quant = syntax::quant_table(*ladder, frame.table_for(index++), other);
  }
  return at_rung;
}

syntax::Scan EncodeJob::interleaved_scan() const {
  syntax::Scan all = scans[0];
  for (int index = 1; index < scans.size(); ++index) all.members.add(scans[index].members[0]);
  all.lay_out(frame);
  return all;
}

}  // namespace gpujpeg::detail
