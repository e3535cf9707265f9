// Runs command lines as a user would, in a folder of their own.
#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/files.hpp"

namespace gpujpeg::test {

// The starts of commands.
inline const std::string scripts = "exec \"$GPUJPEG_SOURCE_DIR\"/pipelines/";
inline const std::string gst_launch = "gst-launch-1.0 --quiet ";
inline const std::string ffmpeg = "ffmpeg -loglevel warning -nostdin -y ";

struct Outcome {
  int status;
  std::string output;  ///< Standard output and standard error.
};

/// A bash command line in the background. It and its children end with this object.
class Process {
 public:
  explicit Process(const std::string& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Ctrl-C.
  void interrupt() const;

  /// What it has written so far.
  std::string output() const;

  /// Gives status -1 for a process that hangs.
  Outcome wait();

 private:
  std::string log_path_;
  pid_t id_ = 0;
  std::optional<int> status_;
};

inline Outcome run(const std::string& command) { return Process(command).wait(); }

/// Shows the output of a command that fails.
testing::AssertionResult succeeded(const Outcome& outcome);
inline testing::AssertionResult succeeds(const std::string& command) {
  return succeeded(run(command));
}

testing::AssertionResult says(const Outcome& outcome, const std::string& text);

/// The number that follows the last `label`, or -1.
double figure(const std::string& output, const std::string& label);

/// Polls. False only after a time that means a hang, however busy the machine is.
bool eventually(const std::function<bool()>& condition);

/// An even port that is free for TCP and UDP. So are the next four for UDP, for RTCP and repairs.
int free_port();
bool is_listening(int port);

void write_file(const std::filesystem::path& path, const Bytes& bytes);

/// Writes certificate.pem, for localhost, and its key as key.pem.
inline testing::AssertionResult write_certificate() {
  return succeeds(
      "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
      " -keyout key.pem -out certificate.pem");
}

/// Works in a new folder. Commands find the checkout in $GPUJPEG_SOURCE_DIR and the build in
/// $GPUJPEG_BUILD_DIR.
class ShellTest : public testing::Test {
 protected:
  ShellTest();
  ~ShellTest() override;

 private:
  std::filesystem::path previous_folder_;
  std::string folder_;
};

}  // namespace gpujpeg::test
