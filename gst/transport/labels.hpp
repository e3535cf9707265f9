// What a frame of video has besides its picture, and the header extension elements that carry it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "gst/transport/extension.hpp"

namespace gpujpeg::rtp {

struct PictureSize {
  int width = 0;
  int height = 0;

  /// RFC 2435's header counts in eights, up to 2040. Any other size must travel beside it.
  bool fits_header() const {
    return width % 8 == 0 && height % 8 == 0 && width <= 2040 && height <= 2040;
  }
  bool operator==(const PictureSize&) const = default;
};

struct Fraction {
  int numerator = 0;
  int denominator = 1;

  bool operator==(const Fraction&) const = default;
};

using FrameRate = Fraction;  ///< Its numerator is 0 if the rate is unknown.

inline constexpr Fraction square_pixels{1, 1};

struct Timecode {
  int hours = 0;
  int minutes = 0;
  int seconds = 0;
  int frames = 0;
  FrameRate rate{};
  bool drops_frames = false;
  bool is_interlaced = false;
  int field = 0;  ///< 1 or 2, or 0 for none.

  bool operator==(const Timecode&) const = default;
};

struct Interlacing {
  enum class Mode { progressive, interleaved, mixed };

  Mode mode = Mode::progressive;
  bool has_fixed_order = false;  ///< Every frame of the stream has this one's.
  bool is_top_first = false;
  bool is_interlaced = false;  ///< This frame, which in a mixed stream need not be.
  bool repeats_first_field = false;
  /// The frame's lines, if it travels as two fields. Only the Packetizer sets it.
  int woven_height = 0;

  bool operator==(const Interlacing&) const = default;
};

struct Labels {
  FrameRate rate{};
  Fraction pixel_aspect = square_pixels;
  Interlacing interlacing{};
  std::optional<Timecode> timecode{};
  /// For each picture in the order of sending, the rung that has its tables in the compact tuning,
  /// or 0. A frame then does not depend on its first packet. Only the Packetizer sets them.
  std::array<int, 2> compact_rungs{};

  /// Whether a receiver that is told nothing assumes all of it, the rate aside.
  bool is_plain() const { return *this == Labels{rate}; }

  /// Without what may differ from frame to frame. If this changes, so do the caps.
  Labels of_stream() const;

  bool operator==(const Labels&) const = default;
};

/// The element with the picture's size is the last of the one-byte form. Ours count down from it,
/// since negotiated extensions count up from 1.
inline constexpr int size_element_id = 14;

inline constexpr std::size_t max_label_bytes = 44;

/// Appends one-byte elements (RFC 8285), and zeros to make whole words. Plain labels with a whole
/// or unknown rate take none, so an ordinary stream needs no extension.
void write_labels(const Labels& labels, std::vector<std::uint8_t>& out);

/// Another sender may use the same ids for something else, so they count only behind a size element
/// that gives this size. One that makes no sense is passed over.
Labels read_labels(const HeaderExtension& extension, PictureSize size);

}  // namespace gpujpeg::rtp
