#include "source.hpp"

#include <string_view>
#include <utility>

#include "console.hpp"
#include "launch_text.hpp"
#include "rtsp_pads.hpp"
#include "source_kinds.hpp"

namespace gpujpeg::pipelines {
namespace {

using namespace std::chrono_literals;

constexpr const char* branch_prefix = "after-source-";

/// A camera may announce sound and never send any.
constexpr auto patience_for_sound = 2s;

bool is_sound(const GstCaps* caps) {
  return gst_caps_get_size(caps) > 0 &&
         g_str_has_prefix(gst_structure_get_name(gst_caps_get_structure(caps, 0)), "audio/");
}

void tell_of_missing_decoder(GstElement* /*decodebin*/, GstPad* /*pad*/, GstCaps* caps) {
  if (gst_caps_get_size(caps) == 0) return;
  const std::string kind = gst_structure_get_name(gst_caps_get_structure(caps, 0));
  if (kind.ends_with("/x-raw") || !(is_sound(caps) || kind.starts_with("video/"))) return;
  say("GStreamer has no decoder here for the source's " + kind + ".");
}

void adjust_element(GstBin* /*pipeline*/, GstBin* /*parent*/, GstElement* element) {
  const GstElementFactory* factory = gst_element_get_factory(element);
  const std::string_view name = factory ? GST_OBJECT_NAME(factory) : "";
  // decodebin would wait for further streams until 2 MB of Motion-JPEG had piled up.
  if (name == "multipartdemux") g_object_set(element, "single-stream", TRUE, nullptr);
  if (name == "rtspsrc") await_all_pads(element);
}

bool has_no_length(GstElement* input) {
  if (!g_object_class_find_property(G_OBJECT_GET_CLASS(input), "uri")) return false;
  g_autoptr(GstElement) reader = nullptr;
  g_object_get(input, "source", &reader, nullptr);
  gint64 bytes = 0;
  return !reader || !gst_element_query_duration(reader, GST_FORMAT_BYTES, &bytes) || bytes <= 0;
}

}  // namespace

Source::Source(const Options& options) : text_(describe_source(options)), pipeline_(text_) {
  pipeline_.use_system_clock();
  g_signal_connect(pipeline_.get(), "deep-element-added", G_CALLBACK(adjust_element), nullptr);
  for (const char* name : {"input", "audio_input"}) {
    if (GstElement* input = pipeline_.element(name)) watch_input(input);
  }
  const GstStateChangeReturn change = gst_element_set_state(pipeline_.get(), GST_STATE_PAUSED);
  pipeline_.check();
  if (change == GST_STATE_CHANGE_FAILURE) throw std::runtime_error("the source does not start");
  // A live source gives nothing until it plays. Any other must wait, or its first frames are late.
  is_live_ = change == GST_STATE_CHANGE_NO_PREROLL;
  if (is_live_) pipeline_.set_state(GST_STATE_PLAYING);
}

void Source::watch_input(GstElement* input) {
  if (const Owned<GstPad> only{gst_element_get_static_pad(input, "src")}) {
    return add_stream(only.get());
  }
  ++unfinished_inputs_;
  const auto on_pad = [](GstElement*, GstPad* pad, Source* self) { self->add_stream(pad); };
  const auto on_last_pad = [](GstElement*, Source* self) {
    const std::lock_guard lock(self->mutex_);
    --self->unfinished_inputs_;
  };
  g_signal_connect(input, "pad-added", G_CALLBACK(+on_pad), this);
  g_signal_connect(input, "no-more-pads", G_CALLBACK(+on_last_pad), this);
  g_signal_connect(input, "unknown-type", G_CALLBACK(tell_of_missing_decoder), nullptr);
}

/// Takes the first picture and the first sound.
void Source::add_stream(GstPad* pad) {
  const bool has_sound = is_sound(Owned<GstCaps>(gst_pad_query_caps(pad, nullptr)).get());
  const std::lock_guard lock(mutex_);
  Gate*& place = has_sound ? sound_ : picture_;
  if (!place && !has_chosen_) {
    place = &gates_.emplace_back(pad);
  } else if (has_sound) {
    say(place ? "The source has a further sound track, which is left out."
              : "The source's sound has begun too late, and is left out.");
  }
}

bool Source::wait_for_first_frame() {
  const auto begin = Clock::now();
  std::optional<Clock::time_point> first_frame_time;
  for (bool has_told = false; !is_interrupted(); pipeline_.ends_within(5 * GST_MSECOND)) {
    const std::lock_guard lock(mutex_);
    if (picture_ ? picture_->is_empty() : unfinished_inputs_ <= 0) {
      pipeline_.check();
      throw std::runtime_error("the source has no picture that can be decoded");
    }
    if (!picture_ || !picture_->first()) {
      if (Clock::now() > begin + 3s && !std::exchange(has_told, true)) {
        say("Waiting for the source's first frame.");
      }
      continue;
    }
    if (!first_frame_time) first_frame_time = Clock::now();
    has_chosen_ = unfinished_inputs_ <= 0 || Clock::now() > *first_frame_time + patience_for_sound;
    if (has_chosen_) break;
  }
  is_endless_ = has_no_length(pipeline_.element("input"));
  return has_chosen_;
}

int Source::channels() const {
  if (!sound_) return 0;
  int count = 2;
  if (const Owned<GstCaps> caps{gst_pad_get_current_caps(sound_->pad())}) {
    gst_structure_get_int(gst_caps_get_structure(caps.get(), 0), "channels", &count);
  }
  return count;
}

std::string Source::describe(const std::string& picture_branch,
                             const std::string& sound_branch) const {
  std::string picture = text_ + " input. ! " + picture_branch;
  if (!sound_) return picture;
  return picture + (pipeline_.element("audio_input") ? " audio_input. ! " : " input. ! ") +
         sound_branch;
}

void Source::connect(const std::string& picture_branch, const std::string& sound_branch) {
  for (const Gate& gate : gates_) {
    const bool is_picture = &gate == picture_;
    const Owned<GstElement> branch = parse_branch(is_picture ? picture_branch : sound_branch);
    const std::string name = branch_prefix + std::string(is_picture ? "picture" : "sound");
    g_object_set(branch.get(), "name", name.c_str(), "async-handling", is_live_, nullptr);
    gate.connect(pipeline_, branch.get());
  }
}

void Source::start() {
  for (Gate& gate : gates_) gate.open();
  pipeline_.set_state(GST_STATE_PLAYING);
}

bool Source::is_after_source(const std::exception& error) {
  const auto* posted = dynamic_cast<const ElementError*>(&error);
  return posted && posted->path.find(branch_prefix) != std::string::npos;
}

}  // namespace gpujpeg::pipelines
