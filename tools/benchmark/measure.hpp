// Times a job, and gives the time only if its output is right.
#pragma once

#include <chrono>

#include "job.hpp"
#include "workload.hpp"

namespace gpujpeg::benchmark {

enum class Accuracy {
  exact,  ///< The scan or the pixels are libjpeg-turbo's.
  close,  ///< The picture is libjpeg-turbo's, apart from rounding.
};

/// Throws unless `output` is what the workload's task should give.
void check(const Buffer& output, const Workload& workload, Accuracy accuracy);

/// Per frame.
struct Timing {
  double median_us;
  double p99_us;
  int runs;
};

/// Runs `job` for about `budget`, and at least three times. Throws if its output is wrong.
Timing measure(Job& job, const Workload& workload, Accuracy accuracy,
               std::chrono::duration<double> budget);

}  // namespace gpujpeg::benchmark
