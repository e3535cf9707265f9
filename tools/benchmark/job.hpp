// A codec at work on one workload.
#pragma once

#include <memory>
#include <vector>

#include "workload.hpp"

namespace gpujpeg::benchmark {

class Job {
 public:
  Job() = default;
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  virtual ~Job() = default;

  /// What is timed: from the call to finished results. Returns how many frames those are.
  virtual int run() = 0;

  /// The JPEGs or raw frames that the last run made, in host memory. No run may follow.
  virtual std::vector<Buffer> finish() = 0;
};

// Each returns nothing for a workload that the codec has no way to do, and throws when it fails.
// The workload must outlive the job. `device` is the one that the workload was made for.
std::unique_ptr<Job> gpujpeg_job(const Device& device, const Workload& workload);
std::unique_ptr<Job> libjpeg_job(const Device& device, const Workload& workload);
std::unique_ptr<Job> bus_copy_job(const Device& device, const Workload& workload);
std::unique_ptr<Job> nvjpeg_encoder_job(const Device& device, const Workload& workload);
std::unique_ptr<Job> nvjpeg_hardware_job(const Device& device, const Workload& workload);
std::unique_ptr<Job> nvjpeg_hybrid_job(const Device& device, const Workload& workload);

}  // namespace gpujpeg::benchmark
