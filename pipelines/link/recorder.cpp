#include "recorder.hpp"

#include <gst/video/video.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace gpujpeg::pipelines {
namespace {

/// Sound waits for the next frame, since the muxer would. This bounds what piles up without one.
constexpr std::chrono::minutes longest_sound_alone{1};

/// Only what goes into the headers. A JPEG tells the rest itself.
Owned<GstCaps> header_caps(const GstCaps* caps) {
  Owned<GstCaps> kept(gst_caps_new_empty_simple("image/jpeg"));
  for (const char* field :
       {"width", "height", "framerate", "pixel-aspect-ratio", "interlace-mode", "field-order"}) {
    if (const GValue* value = gst_structure_get_value(gst_caps_get_structure(caps, 0), field)) {
      gst_caps_set_value(kept.get(), field, value);
    }
  }
  return kept;
}

bool are_equal(const Owned<GstCaps>& one, const Owned<GstCaps>& other) {
  return one && other && gst_caps_is_equal(one.get(), other.get());
}

/// The mean of the usual steps, since a lost frame or a restart makes an unusual one.
GstClockTime usual_period(std::vector<guint32> rtp_steps) {
  std::erase(rtp_steps, 0);
  if (rtp_steps.empty()) return GST_CLOCK_TIME_NONE;
  std::ranges::sort(rtp_steps);
  const double median = rtp_steps[(rtp_steps.size() - 1) / 2];
  std::erase_if(rtp_steps, [&](double step) { return std::abs(step - median) > median / 2; });
  return gst_util_uint64_scale(std::reduce(rtp_steps.begin(), rtp_steps.end(), guint64{0}),
                               GST_SECOND, 90'000 * rtp_steps.size());
}

}  // namespace

Recorder::Recorder(const std::string& path) : path_(path), first_file_(EmptyFile::claim(path)) {
  if (!first_file_) throw UsageError(path + " exists already; remove it or choose another name");
}

Recorder::~Recorder() {
  try {
    finish();
  } catch (const std::exception& error) {
    say(error.what());
  }
}

// Caps may leave the order to each frame's flags, but a file has one for all of them.
void Recorder::settle_field_order(const Piece& frame) {
  GstStructure* fields = gst_caps_get_structure(frame.caps.get(), 0);
  const char* mode = gst_structure_get_string(fields, "interlace-mode");
  if (!mode || g_str_equal(mode, "progressive") || gst_structure_has_field(fields, "field-order"))
    return;
  if (GST_BUFFER_FLAG_IS_SET(frame.buffer.get(), GST_VIDEO_BUFFER_FLAG_INTERLACED))
    is_top_first_ = GST_BUFFER_FLAG_IS_SET(frame.buffer.get(), GST_VIDEO_BUFFER_FLAG_TFF);
  gst_structure_set(fields, "field-order", G_TYPE_STRING,
                    is_top_first_ ? "top-field-first" : "bottom-field-first", nullptr);
}

// The copies leave the receiver its pool of pinned memory.
void Recorder::add_frame(GstBuffer* jpeg, const GstCaps* caps, guint32 rtp_timestamp) {
  if (!GST_BUFFER_PTS_IS_VALID(jpeg)) return;
  Piece frame{Owned<GstBuffer>(gst_buffer_copy_deep(jpeg)), header_caps(caps), rtp_timestamp};
  const std::lock_guard lock(mutex_);
  settle_field_order(frame);
  new_frames_.push_back(std::move(frame));
}

void Recorder::add_sound(GstBuffer* samples, const GstCaps* caps) {
  Piece sound{Owned<GstBuffer>(gst_buffer_copy_deep(samples)), Owned<GstCaps>(gst_caps_copy(caps))};
  const std::lock_guard lock(mutex_);
  new_sounds_.push_back(std::move(sound));
}

void Recorder::finish() {
  write(Clock::time_point::max());
  write_sound_before(GST_CLOCK_TIME_NONE);
  if (recording_) recording_->finish();
  recording_.reset();
}

void Recorder::write(Clock::time_point arrived_before) {
  std::unique_lock lock(mutex_);
  std::ranges::move(std::exchange(new_frames_, {}), std::back_inserter(frames_));
  std::ranges::move(std::exchange(new_sounds_, {}), std::back_inserter(sounds_));
  lock.unlock();
  try {
    while (!frames_.empty() && frames_.front().arrival < arrived_before) write_first_frame();
    if (recording_) recording_->check();
  } catch (const std::exception& error) {
    recording_.reset();
    frames_.clear();
    throw std::runtime_error("cannot go on recording " + path_ + ": " + error.what());
  }
  while (!sounds_.empty() && sounds_.front().arrival < Clock::now() - longest_sound_alone) {
    sounds_.pop_front();
  }
}

void Recorder::write_first_frame() {
  Piece& frame = frames_.front();
  const GstClockTime time = frame.buffer->pts;
  write_sound_before(time);
  const bool has_other_sound = !sounds_.empty() && sounds_.front().buffer->pts < time;
  if (!recording_ || has_other_sound || !are_equal(frame.caps, picture_caps_)) start_file();
  write_sound_before(time);
  recording_->add_silence_until(time);
  recording_->add_frame(std::move(frame.buffer));
  frames_.pop_front();
}

/// Stops at sound that this file cannot hold.
void Recorder::write_sound_before(GstClockTime time) {
  for (; recording_ && !sounds_.empty(); sounds_.pop_front()) {
    Piece& sound = sounds_.front();
    if (sound.buffer->pts >= time || !are_equal(sound.caps, sound_caps_)) return;
    recording_->add_sound(std::move(sound.buffer));
  }
}

void Recorder::start_file() {
  if (recording_) recording_->finish();
  recording_.reset();
  const GstClockTime time = frames_.front().buffer->pts;
  while (sounds_.size() > 1 && sounds_[1].buffer->pts <= time) sounds_.pop_front();
  picture_caps_.reset(gst_caps_ref(frames_.front().caps.get()));
  sound_caps_.reset(sounds_.empty() ? nullptr : gst_caps_ref(sounds_.front().caps.get()));
  recording_.emplace(next_file(), with_rate(frames_).get(), sound_caps_.get(), time);
}

EmptyFile Recorder::next_file() {
  if (first_file_) return *std::exchange(first_file_, std::nullopt);
  const std::size_t dot = path_.find_last_of("./");
  const std::size_t cut = dot != std::string::npos && path_[dot] == '.' ? dot : path_.size();
  while (true) {
    const std::string path = std::string(path_).insert(cut, "-" + std::to_string(++file_number_));
    if (std::optional<EmptyFile> file = EmptyFile::claim(path)) {
      say("The format has changed, so the recording goes on in " + path);
      return *std::move(file);
    }
  }
}

/// The first frame's caps. Without a rate in the headers, players guess one from the jitter.
Owned<GstCaps> Recorder::with_rate(const Pieces& frames) {
  Owned<GstCaps> caps(gst_caps_copy(frames.front().caps.get()));
  int count = 0;
  int seconds = 1;
  gst_structure_get_fraction(gst_caps_get_structure(caps.get(), 0), "framerate", &count, &seconds);
  if (count > 0) return caps;
  std::vector<guint32> steps;
  for (std::size_t i = 1; i < frames.size() && are_equal(frames[i].caps, caps); ++i) {
    steps.push_back(frames[i].rtp_timestamp - frames[i - 1].rtp_timestamp);
  }
  if (const GstClockTime period = usual_period(steps); GST_CLOCK_TIME_IS_VALID(period)) {
    gst_video_guess_framerate(period, &count, &seconds);
  }
  gst_caps_set_simple(caps.get(), "framerate", GST_TYPE_FRACTION, count, seconds, nullptr);
  return caps;
}

}  // namespace gpujpeg::pipelines
