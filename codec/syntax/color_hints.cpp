#include "codec/syntax/color_hints.hpp"

#include "codec/syntax/markers.hpp"

namespace gpujpeg::syntax {
namespace {

using namespace std::string_view_literals;
using cuda::Fourth;

bool has_ids(const Frame& frame, std::string_view letters) {
  return std::ranges::equal(frame.components, letters, {}, &Component::id);
}

}  // namespace

void ColorHints::read(Segment segment) {
  const auto is = [&](std::uint8_t code, std::string_view name, std::size_t bytes = 0) {
    return segment.marker() == code && segment.starts_with(name) && segment.bytes_left() >= bytes;
  };
  has_jfif_ |= is(marker::app0, "JFIF\0"sv, 14);
  has_exif_ |= is(marker::app1, "Exif\0"sv);
  says_video_levels_ |= is(marker::com, "CS=ITU601");  // FFmpeg's convention.
  from_cesnet_gpujpeg_ |= is(marker::com, "CREATOR: GPUJPEG");
  if (is(marker::app14, "Adobe", 12)) adobe_transform_ = segment.bytes(12).back();
  if (is(marker::app8, "SPIFF\0"sv, 19)) spiff_space_ = segment.bytes(19).back();
}

ComponentMeaning ColorHints::decide(const Frame& frame) const {
  if (frame.components.size() == 4 && !has_alpha(frame)) {
    const bool is_ycck = adobe_transform_ ? adobe_transform_ != 0 : spiff_space_ == spiff::ycck;
    return {full_range_rgb, is_ycck ? Fourth::black_after_ycc : Fourth::black};
  }
  const Fourth fourth = frame.components.size() == 4 ? Fourth::alpha : Fourth::none;
  if (is_rgb(frame)) return {full_range_rgb, fourth};

  const bool is_bt709 = spiff_space_ == spiff::bt709_video;
  const bool is_limited = is_bt709 || spiff_space_ == spiff::bt601_video || says_video_levels_;
  return {{.space = {is_bt709 && frame.components.size() > 1 ? Matrix::bt709 : Matrix::bt601,
                     is_limited ? Range::limited : Range::full}},
          fourth};
}

std::optional<Header> ColorHints::header() const {
  if (spiff_space_) return Header::spiff;
  if (has_jfif_) return Header::jfif;
  if (adobe_transform_) return Header::adobe;
  return has_exif_ ? std::optional(Header::exif) : std::nullopt;
}

// After SPIFF, this is libjpeg's order of evidence.
bool ColorHints::is_rgb(const Frame& frame) const {
  if (frame.components.size() == 1) return false;
  if (spiff_space_ == spiff::rgb) return true;
  if (has_jfif_) return false;
  if (adobe_transform_) return adobe_transform_ == 0;
  return has_ids(frame, "RGB") || has_ids(frame, "RGBA");
}

// Four components are CMYK unless something says otherwise.
bool ColorHints::has_alpha(const Frame& frame) const {
  for (const int space : {spiff::bt709_video, spiff::bt601_full, spiff::bt601_video, spiff::rgb}) {
    if (spiff_space_ == space) return true;
  }
  return from_cesnet_gpujpeg_ || has_ids(frame, "RGBA");
}

}  // namespace gpujpeg::syntax
