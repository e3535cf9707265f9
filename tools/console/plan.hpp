// From pairs of names, some of them folders, to a list of files to convert.
#pragma once

#include <string>
#include <vector>

#include "tools/console/options.hpp"
#include "tools/console/report.hpp"

namespace gpujpeg::console {

struct Job {
  std::string input;
  std::string output;
  bool is_in_folder = false;  ///< The output's name was made up, and its folder may be missing.
  std::string objection{};    ///< Why it must not be done.
};

struct Plan {
  std::vector<Job> jobs;
  bool in_order = false;  ///< Some jobs share a file or a pipe.
};

/// Whether writing to `output` would change the regular file `input`. Either may be `-`.
bool is_own_input(const std::string& input, const std::string& output);

/// Changes nothing on the disk. A folder that cannot be read is reported. An output whose
/// extension disagrees with --to is a Failure of the whole plan.
Plan make_plan(const Options& options, Report& report);

}  // namespace gpujpeg::console
