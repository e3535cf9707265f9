#include "encoder_caps.hpp"

#include <gst/video/video.h>

#include "raw_video.hpp"

namespace gpujpeg::plugin {
namespace {

/// The words are jpegparse's.
struct JpegKind {
  Sampling sampling;
  const char* sampling_name;
  const char* colorspace;
};

constexpr JpegKind jpeg_kinds[] = {
    {Sampling::yuv420, "YCbCr-4:2:0", "sYUV"}, {Sampling::yuv422, "YCbCr-4:2:2", "sYUV"},
    {Sampling::yuv444, "YCbCr-4:4:4", "sYUV"}, {Sampling::yuv440, "YCbCr-4:4:0", "sYUV"},
    {Sampling::yuv411, "YCbCr-4:1:1", "sYUV"}, {Sampling::gray, "GRAYSCALE", "GRAY"},
};

}  // namespace

Owned<GstCaps> jpeg_caps(std::optional<Sampling> sampling) {
  Owned<GstCaps> caps(gst_caps_new_empty());
  for (const JpegKind& kind : jpeg_kinds) {
    if (sampling && sampling != kind.sampling) continue;
    gst_caps_append_structure(
        caps.get(),
        gst_structure_new("image/jpeg",                                    //
                          "parsed", G_TYPE_BOOLEAN, TRUE,                  //
                          "sof-marker", G_TYPE_INT, 0,                     //
                          "sampling", G_TYPE_STRING, kind.sampling_name,   //
                          "colorspace", G_TYPE_STRING, kind.colorspace,    //
                          "width", GST_TYPE_INT_RANGE, 1, max_dimension,   //
                          "height", GST_TYPE_INT_RANGE, 1, max_dimension,  //
                          "framerate", GST_TYPE_FRACTION_RANGE, 0, 1, G_MAXINT, 1, nullptr));
  }
  return caps;
}

std::optional<Sampling> choose_sampling(PixelFormat input, const GstCaps* allowed) {
  const FormatInfo& format = format_info(input);
  const Sampling own = format.is_rgb ? Sampling::yuv420 : format.sampling;
  std::optional<Sampling> best;
  for (const JpegKind& kind : jpeg_kinds) {
    if (!gst_caps_can_intersect(jpeg_caps(kind.sampling).get(), allowed)) continue;
    if (!best || resampling_cost(own, kind.sampling) < resampling_cost(own, *best)) {
      best = kind.sampling;
    }
  }
  return best;
}

}  // namespace gpujpeg::plugin
