// The figures of a running pipeline, as one line of text.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>

#include "pipelines/support/pipeline.hpp"

namespace gpujpeg::pipelines {

/// Reads the element named "encoder" or "decoder", and if they are there, "depayloader" and the
/// leaky queue "backlog". The pipeline must be stopped before this goes.
class Status {
 public:
  explicit Status(const Pipeline& pipeline);

  GstElement* codec() const { return codec_; }

  /// Rates since the last call.
  std::string next_line();

  /// Totals.
  std::string summary() const;

 private:
  struct Counts {
    std::chrono::steady_clock::time_point time;
    std::uint64_t frames, bytes, concealed, dropped, packets, lost_packets;
  };

  Counts read() const;
  std::string describe_damage(const Counts& from, const Counts& to) const;

  GstElement* decoder_;
  GstElement* codec_;
  GstElement* depayloader_;
  std::atomic<std::uint64_t> skipped_ = 0;
  Counts last_ = read();
  std::atomic<bool> saw_system_memory_ = false;
};

}  // namespace gpujpeg::pipelines
