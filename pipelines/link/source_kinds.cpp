#include "source_kinds.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "console.hpp"
#include "launch_text.hpp"

namespace gpujpeg::pipelines {
namespace {

// For the sources that have none of their own.
constexpr Size pattern_size{1280, 720};
constexpr Rate usual_rate{30, 1};

bool matches(const char* pattern, const std::string& text) {
  return g_regex_match_simple(pattern, text.c_str(),
                              GRegexCompileFlags(G_REGEX_CASELESS | G_REGEX_RAW), {});
}

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

bool is_device(const std::string& path) {
  struct stat about {};
  return stat(path.c_str(), &about) == 0 && S_ISCHR(about.st_mode);
}

bool is_piece_of_pipeline(const std::string& text) {
  const std::string first_word = text.substr(0, text.find_first_of(" \t\n!"));
  return text.find(" ! ") != std::string::npos ||
         Owned<GstElementFactory>(gst_element_factory_find(first_word.c_str()));
}

std::string describe_file(const std::string& path) {
  const bool is_folder = g_file_test(path.c_str(), G_FILE_TEST_IS_DIR);
  if (is_folder || access(path.c_str(), R_OK) != 0) {
    throw UsageError("cannot read the source " + path + ": " +
                     g_strerror(is_folder ? EISDIR : errno));
  }
  return "filesrc" + property("location", path);
}

/// Most cameras reach their full rate only as JPEG. A size and a rate choose a mode if the camera
/// has such a one, and are otherwise made later.
std::string describe_camera(const Options& options) {
  std::string camera = "v4l2src" + property("device", options.source);
  Pipeline probe(camera + " name=camera");
  probe.set_state(GST_STATE_READY);
  const Owned<GstPad> pad(gst_element_get_static_pad(probe.element("camera"), "src"));
  const Owned<GstCaps> modes(gst_pad_query_caps(pad.get(), nullptr));
  const std::string size = fields_of(options.size);
  for (const std::string& fields : {size + fields_of(options.rate), size, std::string()}) {
    for (const char* kind : {"image/jpeg", "video/x-raw"}) {
      const Owned<GstCaps> mode(gst_caps_from_string((kind + fields).c_str()));
      if (gst_caps_can_intersect(mode.get(), modes.get())) return camera + " ! " + (kind + fields);
    }
  }
  return camera;
}

std::string uri_properties(const std::string& uri) {
  // A frame of JPEG is a burst that overflows the usual UDP buffer. rtspu:// still asks for UDP.
  if (matches("^rtsp:", uri)) return " source::latency=200 source::protocols=tcp";
  if (matches("^rtsp", uri)) return " source::latency=200";
  // Motion-JPEG over HTTP has no times but those at which it arrives.
  return matches("^https?:", uri) ? " source::do-timestamp=true" : "";
}

/// Decodes a file, a URI or a piece of pipeline as far as `caps`.
std::string describe_decoding(const std::string& source, const char* name,
                              const std::string& caps) {
  const std::string decoder =
      "decodebin" + property("name", name) + property("caps", caps) + " expose-all-streams=false";
  if (!exists(source)) {
    if (matches("^[a-z][a-z0-9+.-]*://", source)) {
      return "uri" + decoder + property("uri", source) + uri_properties(source);
    }
    if (is_piece_of_pipeline(source)) return source + " ! " + decoder;
  }
  return describe_file(source) + " ! " + decoder;
}

std::string describe_picture_source(const Options& options) {
  const std::string& source = options.source;
  const std::string steady =
      " ! capsfilter name=input caps=video/x-raw" + fields_of(options.rate.value_or(usual_rate));
  if (source.empty()) {
    return "videotestsrc is-live=true horizontal-speed=4" + steady +
           fields_of(options.size.value_or(pattern_size)) +
           (options.has_alpha             ? ",format=RGBA"
            : options.subsampling.empty() ? ",format=I420"
                                          : ",format=Y444");
  }
  if (source == "screen") {
    if (!g_getenv("DISPLAY")) throw UsageError("there is no X11 screen, since DISPLAY is not set");
    return "ximagesrc use-damage=false" + steady;
  }
  if (exists(source) && matches(R"(\.(png|jpe?g|bmp|webp|tiff?|p[pgn]m)$)", source)) {
    return describe_file(source) + " ! decodebin ! videoconvert" +
           (options.size ? " ! " + describe_scaling(*options.size) : "") +
           " ! imagefreeze is-live=true" + steady;
  }
  const bool wants_sound = options.audio_source.empty() && options.audio_codec != "none";
  return describe_decoding(
      is_device(source) ? describe_camera(options) : source, "input",
      std::string("video/x-raw(ANY);image/jpeg") + (wants_sound ? ";audio/x-raw" : ""));
}

}  // namespace

std::string describe_source(const Options& options) {
  std::string picture = describe_picture_source(options);
  if (options.audio_source.empty()) return picture;
  return picture + ' ' + describe_decoding(options.audio_source, "audio_input", "audio/x-raw");
}

std::string describe_scaling(Size size) {
  return "videoscale ! video/x-raw" + fields_of(size) + ",pixel-aspect-ratio=1/1";
}

}  // namespace gpujpeg::pipelines
