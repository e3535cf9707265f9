// Keeps a received stream, in as few files as Matroska allows.
#pragma once

#include <deque>
#include <mutex>

#include "console.hpp"
#include "recording.hpp"

namespace gpujpeg::pipelines {

/// A file's headers fix its formats, so a change starts the next file: film.mkv, film-2.mkv and so
/// on. The stream is held back for a second, to learn whether it has sound and what its rate is.
class Recorder {
 public:
  /// Throws if the file holds something already, or cannot be written.
  explicit Recorder(const std::string& path);

  /// Completes the file too, for a program that is ending with some other error.
  ~Recorder();

  /// From any thread. The RTP timestamps tell the rate, where the caps do not.
  void add_frame(GstBuffer* jpeg, const GstCaps* caps, guint32 rtp_timestamp);
  void add_sound(GstBuffer* samples, const GstCaps* caps);

  /// To be called a few times a second, by one thread.
  void write_due() { write(Clock::now() - hold_back); }
  void finish();

 private:
  static constexpr std::chrono::seconds hold_back{1};

  struct Piece {
    Owned<GstBuffer> buffer;
    Owned<GstCaps> caps;
    guint32 rtp_timestamp = 0;
    Clock::time_point arrival = Clock::now();
  };
  using Pieces = std::deque<Piece>;

  static Owned<GstCaps> with_rate(const Pieces& frames);

  void settle_field_order(const Piece& frame);
  void write(Clock::time_point arrived_before);
  void write_first_frame();
  void write_sound_before(GstClockTime time);
  void start_file();
  EmptyFile next_file();

  std::mutex mutex_;  // Guards the three that follow.
  Pieces new_frames_, new_sounds_;
  bool is_top_first_ = true;  // Of the last interlaced frame.

  Pieces frames_, sounds_;
  std::string path_;
  std::optional<EmptyFile> first_file_;
  int file_number_ = 1;
  std::optional<Recording> recording_;
  Owned<GstCaps> picture_caps_, sound_caps_;  // Of that recording.
};

}  // namespace gpujpeg::pipelines
