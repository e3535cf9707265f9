// The rule that Encoder and Decoder share: one job between submit() and collect().
#pragma once

#include <memory>

#include "codec/failure.hpp"
#include "gpujpeg/device.hpp"

namespace gpujpeg {

template <typename Job, typename Worker>
class InFlight {
 public:
  explicit InFlight(std::unique_ptr<Worker> worker) : worker_(std::move(worker)) {}

  const Worker& worker() const { return *worker_; }

  Worker& idle_worker() {
    if (busy_) fail(ErrorKind::invalid_argument, "the last frame has not been collected");
    return *worker_;
  }

  void submit(const Job& job, CudaStream stream) {
    Worker& worker = idle_worker();
    job_ = job;
    stream_ = stream;
    worker.submit(job_, stream);
    busy_ = true;
  }

  /// Runs the last job again, once `change` has been applied to it.
  template <typename Change>
  auto redo(const Change& change) {
    change(job_);
    worker_->submit(job_, stream_);
    return worker_->collect(job_);
  }

  auto collect() {
    if (!busy_) fail(ErrorKind::invalid_argument, "no frame has been submitted");
    busy_ = false;
    return worker_->collect(job_);
  }

 private:
  Job job_{};
  CudaStream stream_ = nullptr;
  std::unique_ptr<Worker> worker_;
  bool busy_ = false;
};

}  // namespace gpujpeg
