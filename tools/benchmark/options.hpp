// The benchmark's command line.
#pragma once

#include <string>
#include <vector>

#include "workload.hpp"

namespace gpujpeg::benchmark {

struct Size {
  std::string name;
  int width;
  int height;
};

struct Options {
  std::string picture_path;
  std::string pattern;
  std::vector<Case> cases;
  std::vector<Size> sizes;
  std::vector<std::string> codecs;  ///< Empty for the usual ones.
  Variation variation;
  double seconds = 0.2;
  std::string tsv_path;
};

/// Exits after printing help or a mistake.
Options parse_options(int argc, char** argv);

}  // namespace gpujpeg::benchmark
