#include "coding.hpp"

#include <gst/app/gstappsrc.h>

#include "console.hpp"
#include "launch_text.hpp"
#include "source_kinds.hpp"

namespace gpujpeg::pipelines {
namespace {

/// For a file of bare JPEGs, as players assume.
constexpr Rate rate_of_bare_jpegs{25, 1};

/// Asks the payloader, whose rules are the link's. Empty if it takes the frame.
std::string objection_to(GstSample* jpeg) {
  try {
    Pipeline trial("appsrc name=frame format=time ! rtpgpujpegpay name=RTP ! fakesink sync=false");
    trial.hide_warnings();
    gst_app_src_push_sample(GST_APP_SRC(trial.element("frame")), jpeg);
    gst_app_src_end_of_stream(GST_APP_SRC(trial.element("frame")));
    trial.run_to_end();
    return {};
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

/// A phone's film is often stored on its side.
bool is_turned(GstPad* pad) {
  for (guint i = 0; const Owned<GstEvent> event{gst_pad_get_sticky_event(pad, GST_EVENT_TAG, i)};
       ++i) {
    GstTagList* tags = nullptr;
    const gchar* turn = nullptr;
    gst_event_parse_tag(event.get(), &tags);
    if (gst_tag_list_peek_string_index(tags, GST_TAG_IMAGE_ORIENTATION, 0, &turn)) {
      return !g_str_equal(turn, "rotate-0");
    }
  }
  return false;
}

std::string describe_encoder(const Options& options) {
  const std::optional<int> usual_interval =
      options.command == Command::serve ? std::optional(0) : std::nullopt;
  return "gpujpegenc name=encoder" + property("backend", options.backend) +
         property("tune", options.tune.empty() ? "compact" : options.tune) +
         property("quality", options.quality) + property("bitrate", options.bitrate) +
         property("subsampling", options.subsampling) + (options.has_alpha ? " alpha=true" : "") +
         property("restart-interval",
                  options.restart_interval ? options.restart_interval : usual_interval);
}

bool asks_for_encoding(const Options& options) {
  return options.quality || options.bitrate > 0 || options.restart_interval ||
         !options.tune.empty() || !options.subsampling.empty() || options.has_alpha;
}

}  // namespace

Coding::Coding(const Source& source, const Options& options) {
  GstSample* first = source.picture().first();
  const GstCaps* caps = gst_sample_get_caps(first);
  const GstStructure* format = gst_caps_get_structure(caps, 0);
  Size size{};
  Rate rate{0, 1};
  gst_structure_get(format, "width", G_TYPE_INT, &size.width, "height", G_TYPE_INT, &size.height,
                    nullptr);
  gst_structure_get_fraction(format, "framerate", &rate.frames, &rate.seconds);
  const bool is_jpeg = gst_structure_has_name(format, "image/jpeg");
  const bool is_framed = gst_sample_get_segment(first)->format == GST_FORMAT_TIME;

  if (is_jpeg && !is_framed && rate.frames == 0) {
    rate = options.rate.value_or(rate_of_bare_jpegs);
    intake = "capsfilter caps=image/jpeg" + fields_of(rate) + " ! ";
  }
  // A stream from the network cannot be made to wait, so a slow encoder must cost frames.
  intake += source.is_live() && source.is_endless()
                ? "queue name=frames leaky=downstream max-size-time=2000000000 max-size-buffers=0"
                : "queue name=frames max-size-time=0 max-size-buffers=3";
  intake += " max-size-bytes=0 ! ";

  const bool changes_rate = options.rate && options.rate != rate;
  const bool changes_size = options.size && options.size != size;
  const bool turns = is_turned(source.picture().pad());
  if (is_jpeg) encoding = "gpujpegdec" + property("backend", options.backend) + " ! ";
  if (changes_rate) {
    rate = *options.rate;
    encoding += "videorate skip-to-first=true ! video/x-raw(ANY)" + fields_of(rate) + " ! ";
  }
  if (changes_size || turns) {
    if (gst_caps_features_contains(gst_caps_get_features(caps, 0), "memory:CUDAMemory")) {
      encoding += "cudadownload ! ";
    }
    if (turns) encoding += "videoconvert ! videoflip video-direction=auto ! ";
    if (changes_size) encoding += describe_scaling(*options.size) + " ! ";
  }
  // It lets a format that the encoder takes go by untouched, in CUDA memory too.
  encoding += "videoconvert ! " + describe_encoder(options) + " ! ";
  if (rate.frames > 0) frame_period = GST_SECOND * rate.seconds / rate.frames;

  if (!is_jpeg || !is_framed || changes_rate || changes_size || turns ||
      asks_for_encoding(options)) {
    return;
  }
  const std::string objection = objection_to(first);
  passes_through = objection.empty();
  say(passes_through ? "The source's JPEGs pass through untouched."
                     : "The source's JPEGs are encoded again. " + objection);
}

}  // namespace gpujpeg::pipelines
