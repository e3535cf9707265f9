#include "status.hpp"

#include <iomanip>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "pipelines/support/observe.hpp"

namespace gpujpeg::pipelines {

Status::Status(const Pipeline& pipeline)
    : decoder_(pipeline.element("decoder")),
      codec_(decoder_ ? decoder_ : pipeline.element("encoder")),
      depayloader_(pipeline.element("depayloader")) {
  if (!codec_) throw std::runtime_error("no element is named encoder or decoder");
  if (GstElement* queue = pipeline.element("backlog")) {
    const auto count = [](GstElement* /*queue*/, Status* self) { ++self->skipped_; };
    g_signal_connect(queue, "overrun", G_CALLBACK(+count), this);
  }
  watch(codec_, decoder_ ? "src" : "sink", [this](GstBuffer* raw) {
    if (!is_in_cuda_memory(raw)) saw_system_memory_ = true;
  });
}

Status::Counts Status::read() const {
  const Stats codec(codec_);
  const Stats rtp(depayloader_);
  return {.time = std::chrono::steady_clock::now(),
          .frames = codec.count("frames"),
          .bytes = codec.count("bytes"),
          .concealed = codec.count("concealed"),
          .dropped = codec.count("dropped") + rtp.count("frames-lost") + skipped_,
          .packets = rtp.count("packets"),
          .lost_packets = rtp.count("packets-lost")};
}

std::string Status::describe_damage(const Counts& from, const Counts& to) const {
  std::ostringstream text;
  if (depayloader_) {
    // A packet that turns up after all lowers the count.
    const double lost =
        to.lost_packets > from.lost_packets ? to.lost_packets - from.lost_packets : 0;
    const double percent = lost == 0 ? 0 : 100 * lost / (lost + (to.packets - from.packets));
    text << ", " << std::fixed << std::setprecision(2) << percent << " % of packets lost";
  }
  if (decoder_) {
    text << ", " << to.concealed - from.concealed << " frames concealed, "
         << to.dropped - from.dropped << " lost";
  }
  return text.str();
}

std::string Status::next_line() {
  const Counts from = std::exchange(last_, read());
  const double seconds = std::chrono::duration<double>(last_.time - from.time).count();
  std::ostringstream text;
  text << std::fixed << std::setprecision(1) << (last_.frames - from.frames) / seconds
       << " frames/s, " << 8e-6 * (last_.bytes - from.bytes) / seconds << " Mbit/s"
       << describe_damage(from, last_);
  return text.str();
}

std::string Status::summary() const {
  const Counts total = read();
  std::ostringstream text;
  text << (decoder_ ? "Decoded " : "Encoded ") << total.frames << " frames";
  if (total.frames > 0) {
    text << (decoder_ ? " into " : " from ") << (saw_system_memory_ ? "system" : "CUDA")
         << " memory on the " << Stats(codec_).backend() << " backend: " << total.bytes << " bytes";
  }
  text << describe_damage({}, total);
  return text.str();
}

}  // namespace gpujpeg::pipelines
