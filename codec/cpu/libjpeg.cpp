#include "codec/cpu/libjpeg.hpp"

#include <jerror.h>

#include <algorithm>

#include "codec/color.hpp"
#include "codec/failure.hpp"
#include "codec/formats.hpp"
#include "codec/syntax/markers.hpp"

namespace gpujpeg::cpu {

ErrorTrap::ErrorTrap() : jpeg_error_mgr{} {
  jpeg_std_error(this);
  error_exit = on_error;
  emit_message = on_message;
}

void ErrorTrap::on_error(j_common_ptr info) {
  auto& self = static_cast<ErrorTrap&>(*info->err);
  self.format_message(info, self.message_);
  if (info->is_decompressor != 0) {
    const int next = reinterpret_cast<j_decompress_ptr>(info)->unread_marker;
    self.past_last_interval_ = next < syntax::marker::rst0 || next > syntax::marker::rst7;
  }
  std::longjmp(self.escape_, 1);
}

// Only the warnings that mean lost picture data count. Stray bytes and a missing EOI do not.
void ErrorTrap::on_message(j_common_ptr info, int /*level*/) {
  const int code = info->err->msg_code;
  if (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC) {
    on_error(info);
  }
}

void ErrorTrap::throw_error() const {
  if (msg_code == JERR_OUT_OF_MEMORY) fail(ErrorKind::out_of_memory, "libjpeg ran out of memory");
  if ((msg_code == JWRN_HIT_MARKER || msg_code == JWRN_MUST_RESYNC) && past_last_interval_) {
    fail(ErrorKind::truncated, "the JPEG is cut short: its scan ends before its picture does");
  }
  fail(ErrorKind::corrupt, "the JPEG is damaged: ", message_);
}

std::optional<J_COLOR_SPACE> native_rgb_space(const Image& image) {
  if (color_model_of(image) != full_range_rgb) return std::nullopt;
  const cuda::Surface surface = surface_of(image);
  const int red = surface.channels[0].offset_bytes;
  if (surface.layout == cuda::Layout::packed_24) return red == 0 ? JCS_EXT_RGB : JCS_EXT_BGR;
  constexpr J_COLOR_SPACE by_red_offset[] = {JCS_EXT_RGBA, JCS_EXT_ARGB, JCS_EXT_BGRA,
                                             JCS_EXT_ABGR};
  return by_red_offset[red];
}

void check_reachable(const Image& image) {
  if (image.memory != Memory::host) {
    fail(ErrorKind::invalid_argument, "the cpu backend cannot reach GPU memory");
  }
  if (std::max(image.width, image.height) > JPEG_MAX_DIMENSION) {
    fail(ErrorKind::over_limit, "the picture is ", image.width, "x", image.height,
         "; the cpu backend's limit is ", JPEG_MAX_DIMENSION, " a side");
  }
}

}  // namespace gpujpeg::cpu
