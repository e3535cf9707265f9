// The command line of gpujpeg-link.
#pragma once

#include <optional>
#include <string>

namespace gpujpeg::pipelines {

enum class Command { send, receive, serve };

struct Size {
  int width, height;
  bool operator==(const Size&) const = default;
};

struct Rate {
  int frames, seconds;
  bool operator==(const Rate&) const = default;
};

/// What is empty was not given.
struct Options {
  Command command{};
  bool prints_pipeline = false;
  std::string backend;

  std::string source, audio_source, audio_codec;
  std::optional<Size> size;
  std::optional<Rate> rate;
  std::optional<int> quality, bitrate, restart_interval;
  std::string tune, subsampling;
  bool has_alpha = false;

  std::string address;  ///< To send to, or to listen on.
  std::optional<int> port, mtu, ttl, latency;
  std::string interface, key_file;
  bool has_no_feedback = false;

  std::string sink, audio_sink, record;
  bool has_no_lip_sync = false;

  std::optional<int> web_port;
  std::string web_address, password_file, certificate, certificate_key;
};

/// The sound takes the port this far above the picture's, and each the next one too for RTCP.
inline constexpr int sound_port_offset = 2;
inline constexpr int default_link_port = 5004;

/// Gives none after printing the help or the version. Throws UsageError.
std::optional<Options> parse_options(int argc, char** argv);

}  // namespace gpujpeg::pipelines
