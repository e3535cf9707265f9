#include "encoder_settings.hpp"

#include <utility>

#include "element_type.hpp"

namespace gpujpeg::plugin {
namespace {

// The numbers equal the names, because gst-launch may read "420" as either.
enum Subsampling {
  automatic = 0,
  gray = 400,
  yuv411 = 411,
  yuv420 = 420,
  yuv422 = 422,
  yuv440 = 440,
  yuv444 = 444
};

constexpr std::pair<Subsampling, Sampling> samplings[] = {
    {yuv420, Sampling::yuv420}, {yuv422, Sampling::yuv422}, {yuv444, Sampling::yuv444},
    {yuv440, Sampling::yuv440}, {yuv411, Sampling::yuv411}, {gray, Sampling::gray}};

std::optional<Sampling> sampling_of(int subsampling) {
  for (const auto& [value, sampling] : samplings) {
    if (value == subsampling) return sampling;
  }
  return std::nullopt;
}

Subsampling subsampling_of(std::optional<Sampling> wanted) {
  for (const auto& [value, sampling] : samplings) {
    if (sampling == wanted) return value;
  }
  return automatic;
}

GType subsampling_type() {
  static constexpr GEnumValue values[] = {
      {automatic, "That of YUV input, 4:2:0 for RGB, or what downstream asks for", "auto"},
      {yuv420, "4:2:0", "420"},
      {yuv422, "4:2:2", "422"},
      {yuv444, "4:4:4", "444"},
      {yuv440, "4:4:0", "440"},
      {yuv411, "4:1:1", "411"},
      {gray, "Luma only", "gray"},
      {}};
  static const GType type = define_enum("GstGpuJpegSubsampling", values);
  return type;
}

GType color_mode_type() {
  static constexpr GEnumValue values[] = {
      {int(ColorMode::convert), "Convert to JFIF's full-range BT.601", "convert"},
      {int(ColorMode::passthrough), "Store YUV samples as they are, like jpegenc", "passthrough"},
      {}};
  static const GType type = define_enum("GstGpuJpegColorMode", values);
  return type;
}

}  // namespace

void EncoderSettings::install_properties(GObjectClass* klass, guint first_id) {
  constexpr EncoderSettings defaults;
  constexpr GParamFlags flags = property_flags(int{G_PARAM_READWRITE} | GST_PARAM_MUTABLE_PLAYING);
  const auto install = [&](Property property, GParamSpec* spec) {
    g_object_class_install_property(klass, first_id + guint(property), spec);
  };
  install(Property::quality, g_param_spec_int("quality", "Quality", "Quality, on libjpeg's scale",
                                              0, 100, defaults.quality, flags));
  install(
      Property::restart_interval,
      g_param_spec_int("restart-interval", "Restart interval",
                       "MCUs between restart markers (0 = none, -1 = automatic)",
                       automatic_restart_interval, G_MAXUINT16, defaults.restart_interval, flags));
  install(Property::subsampling,
          g_param_spec_enum("subsampling", "Subsampling", "How much chroma the JPEG keeps",
                            subsampling_type(), subsampling_of(defaults.sampling), flags));
  install(
      Property::color_mode,
      g_param_spec_enum("color-mode", "Color mode", "What to do with limited-range or BT.709 input",
                        color_mode_type(), int(defaults.color_mode), flags));
  install(Property::interleaved,
          g_param_spec_boolean("interleaved", "Interleaved",
                               "One scan for all components, as RTP needs, or else one for each",
                               defaults.interleaved, flags));
  install(Property::optimize_huffman,
          g_param_spec_boolean("optimize-huffman", "Optimize Huffman",
                               "Fit the Huffman tables to each frame (smaller, but not for RTP)",
                               defaults.optimize_huffman, flags));
  install(Property::snapshot,
          g_param_spec_boolean("snapshot", "Snapshot", "End the stream after one frame",
                               defaults.snapshot, flags));
}

void EncoderSettings::set(Property property, const GValue* value) {
  switch (property) {
    case Property::quality:
      quality = g_value_get_int(value);
      break;
    case Property::restart_interval:
      restart_interval = g_value_get_int(value);
      break;
    case Property::subsampling:
      sampling = sampling_of(g_value_get_enum(value));
      break;
    case Property::color_mode:
      color_mode = ColorMode(g_value_get_enum(value));
      break;
    case Property::interleaved:
      interleaved = g_value_get_boolean(value);
      break;
    case Property::optimize_huffman:
      optimize_huffman = g_value_get_boolean(value);
      break;
    case Property::snapshot:
      snapshot = g_value_get_boolean(value);
      break;
  }
}

void EncoderSettings::get(Property property, GValue* value) const {
  switch (property) {
    case Property::quality:
      return g_value_set_int(value, quality);
    case Property::restart_interval:
      return g_value_set_int(value, restart_interval);
    case Property::subsampling:
      return g_value_set_enum(value, subsampling_of(sampling));
    case Property::color_mode:
      return g_value_set_enum(value, int(color_mode));
    case Property::interleaved:
      return g_value_set_boolean(value, interleaved);
    case Property::optimize_huffman:
      return g_value_set_boolean(value, optimize_huffman);
    case Property::snapshot:
      return g_value_set_boolean(value, snapshot);
  }
}

}  // namespace gpujpeg::plugin
