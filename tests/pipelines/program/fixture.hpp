// gpujpeg-link on loopback, and FFmpeg to make what it sends and to judge what it gives.
#pragma once

#include <gmock/gmock.h>

#include <memory>

#include "tests/pipelines/shell.hpp"

namespace gpujpeg::test {

using testing::HasSubstr;

/// The start of a command.
inline const std::string link_program = "exec \"$GPUJPEG_BUILD_DIR\"/pipelines/gpujpeg-link ";

/// ffprobe's answer, such as "320,240" for "stream=width,height". Each stream or frame has a line.
std::string probed(const std::string& file, const std::string& entries, const char* streams = "v");

int frames_in(const std::string& file);

testing::AssertionResult comes_to_say(const Process& process, const std::string& text);

/// Ends it with Ctrl-C.
Outcome stopped(Process& process);

class Program : public ShellTest {
 protected:
  /// It is listening on return. A second of latency keeps a busy machine from costing frames.
  std::unique_ptr<Process> start_receiver(const std::string& flags) const;
  std::string sender(const std::string& flags) const;

  /// 25 frames a second, and with `channels` a tone.
  static void write_film(const std::string& name, double seconds, int channels,
                         const std::string& options = "");

  static bool has_element(const std::string& name) {
    return run("gst-inspect-1.0 --exists " + name).status == 0;
  }

  const int port_number = free_port();
  const std::string port = std::to_string(port_number);
};

}  // namespace gpujpeg::test
