// The encoder's own properties. All of them may change between any two frames.
#pragma once

#include <gst/gst.h>

#include <optional>

#include "gpujpeg/encoder.hpp"

namespace gpujpeg::plugin {

enum class ColorMode { convert, passthrough };

struct EncoderSettings {
  enum class Property : guint {
    quality,
    restart_interval,
    subsampling,
    color_mode,
    interleaved,
    optimize_huffman,
    snapshot
  };

  int quality = EncodeSettings{}.quality;
  int restart_interval = automatic_restart_interval;
  std::optional<Sampling> sampling;  ///< None leaves it to negotiation.
  ColorMode color_mode = ColorMode::convert;
  bool interleaved = EncodeSettings{}.interleaved;
  bool optimize_huffman = EncodeSettings{}.optimize_huffman;
  bool snapshot = false;

  /// Each property's id is `first_id` plus its place in Property.
  static void install_properties(GObjectClass* klass, guint first_id);
  void set(Property property, const GValue* value);
  void get(Property property, GValue* value) const;

  EncodeSettings for_codec(Sampling negotiated) const {
    return {.quality = quality,
            .sampling = negotiated,
            .restart_interval = restart_interval,
            .interleaved = interleaved,
            .optimize_huffman = optimize_huffman};
  }
};

}  // namespace gpujpeg::plugin
