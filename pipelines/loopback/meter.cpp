#include "meter.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include "pipelines/support/observe.hpp"

namespace gpujpeg::loopback {

using pipelines::is_in_cuda_memory;
using namespace std::chrono_literals;

void Meter::start_stage(int number, int stage) {
  const auto frame = stage_starts_.find(number);
  if (frame != stage_starts_.end()) frame->second[stage] = Clock::now();
}

void Meter::on_raw_frame(int number, GstBuffer* buffer) {
  const std::scoped_lock lock(mutex_);
  if (number >= warm_up_frames_) stage_starts_[number].fill(Clock::now());
  figures_.sent += 1;
  figures_.sent_from_cuda_memory += is_in_cuda_memory(buffer);
}

void Meter::on_jpeg(int number, GstBuffer* buffer) {
  const std::scoped_lock lock(mutex_);
  start_stage(number, 1);
  jpeg_bytes_ += gst_buffer_get_size(buffer);
}

void Meter::on_first_packet(int number) {
  const std::scoped_lock lock(mutex_);
  start_stage(number, 2);
}

void Meter::on_received_jpeg(int number) {
  const std::scoped_lock lock(mutex_);
  start_stage(number, 3);
}

void Meter::on_decoded_frame(int number, GstBuffer* buffer) {
  const std::scoped_lock lock(mutex_);
  figures_.received += 1;
  figures_.received_in_cuda_memory += is_in_cuda_memory(buffer);
  const auto frame = stage_starts_.extract(number);
  if (!frame) return;
  const auto& starts = frame.mapped();
  last_arrival_ = Clock::now();
  if (figures_.latencies_ms.empty()) first_arrival_ = last_arrival_;
  figures_.latencies_ms.push_back((last_arrival_ - starts[0]) / 1.0ms);
  for (std::size_t stage = 0; stage < stages; ++stage) {
    const Clock::time_point end = stage + 1 < stages ? starts[stage + 1] : last_arrival_;
    stages_ms_[stage].push_back((end - starts[stage]) / 1.0ms);
  }
}

Figures Meter::figures() {
  const std::scoped_lock lock(mutex_);
  Figures figures = figures_;
  std::ranges::sort(figures.latencies_ms);
  const std::size_t timed = figures.latencies_ms.size();
  for (std::size_t stage = 0; stage < stages && timed > 0; ++stage) {
    std::ranges::sort(stages_ms_[stage]);
    figures.stages_ms[stage] = stages_ms_[stage][timed / 2];
  }
  if (timed > 1) {
    figures.frames_per_second = (timed - 1) / ((last_arrival_ - first_arrival_) / 1.0s);
    figures.megabits_per_second = 8e-6 * jpeg_bytes_ / figures.sent * figures.frames_per_second;
  }
  return figures;
}

std::ostream& operator<<(std::ostream& out, const Figures& figures) {
  const bool cuda_memory = figures.sent_from_cuda_memory == figures.sent &&
                           figures.received_in_cuda_memory == figures.received;
  out << std::fixed << std::setprecision(1) << "Backend:  " << figures.encoder_backend
      << " encoder, " << figures.decoder_backend << " decoder, frames in "
      << (cuda_memory ? "CUDA" : "system") << " memory\n"
      << "Frames:   " << figures.sent << " sent, " << figures.received << " received, "
      << figures.frames_per_second << " per second\n"
      << "Bitrate:  " << figures.megabits_per_second << " Mbit/s\n";
  if (!figures.latencies_ms.empty()) {
    out << "Latency:  " << figures.latency_ms(50) << " ms median, " << figures.latency_ms(99)
        << " ms 99th percentile\n";
  }
  return out;
}

void SquaredError::add(const Frame& sent, const Frame& received) {
  const MappedFrame first(sent);
  const MappedFrame second(received);
  for (int plane = 0; plane < first.planes(); ++plane) {
    for (int y = 0; y < first.rows(plane); ++y) {
      const auto a = first.row(plane, y);
      const auto b = second.row(plane, y);
      std::uint32_t squares = 0;
      for (std::size_t x = 0; x < a.size(); ++x) squares += (a[x] - b[x]) * (a[x] - b[x]);
      squares_ += squares;
      samples_ += a.size();
    }
  }
}

double SquaredError::psnr_db() const {
  return 10 * std::log10(255.0 * 255.0 * samples_ / squares_);
}

}  // namespace gpujpeg::loopback
