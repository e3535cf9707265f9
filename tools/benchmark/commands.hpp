// The subcommands and their options. Each run() returns the exit status, or throws.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/benchmark/hostile/cases.hpp"
#include "tools/benchmark/workload.hpp"

namespace gpujpeg::benchmark {

struct Size {
  std::string name;
  int width;
  int height;
};

struct CodecOptions {
  std::string picture_path;
  std::string pattern;
  std::vector<Case> cases;
  std::vector<Size> sizes;
  std::vector<std::string> codecs;  ///< Empty for the usual ones.
  Variation variation;
  int multiprocessors = 0;  ///< 0 for all.
  double seconds = 0.2;
  std::string tsv_path;
};

struct BatchOptions {
  std::string source_path;  ///< A folder of JPEGs, a PNG file, or empty.
  std::optional<int> count;
  int seed = 1;
  int repeats = 9;
  std::vector<std::string> codecs;
  std::string save_path;
  std::string tsv_path;
};

struct DecodeBatchOptions : BatchOptions {};
struct EncodeBatchOptions : BatchOptions {};

struct HostileOptions {
  std::vector<HostileCase> cases;
  std::vector<std::string> codecs;
  int repeats = 3;
  bool pinned = false;
  std::string tsv_path;
};

struct ElementOptions {
  std::string picture_path;
  std::string tsv_path;
  int width = 1920;
  int height = 1080;
  int frames = 1000;
  int streams = 64;
  double seconds = 0.5;
};

struct StreamOptions {
  enum class Experiment { apart, crossing, latency, loss };

  Experiment experiment = Experiment::loss;
  std::string source_path;
  std::vector<Size> sizes;
  std::string picture_path;
  std::string key_path;
  int frames = 400;
  int mtu = 1400;
  int seed = 1;
};

struct LinkOptions {
  std::string source_path;
  std::vector<std::string> cases{"clean", "loss-1", "loss-5", "bursts", "fall", "far", "tcp"};
  std::vector<std::string> transports{"link", "udp", "rtpbin", "srt", "srt-paced"};
  bool encodes = false;
  int seconds = 10;
  int seed = 1;
  std::string tsv_path;
  std::string trace_path;
};

struct SoakOptions {
  std::string source_path;
  std::string key_path;
  int seconds = 3600;
  int seed = 1;
};

struct TypingOptions {
  std::string source_path;
  int seconds = 6;
};

int run(const CodecOptions& options);
int run(const DecodeBatchOptions& options);
int run(const EncodeBatchOptions& options);
int run(const HostileOptions& options);
int run(const ElementOptions& options);
int run(const StreamOptions& options);
int run(const LinkOptions& options);
int run(const SoakOptions& options);
int run(const TypingOptions& options);

}  // namespace gpujpeg::benchmark
