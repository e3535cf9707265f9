// A running program's dealings with its user: Ctrl-C, notes, and a line of figures each second.
#pragma once

#include <chrono>
#include <functional>
#include <stdexcept>
#include <string>

#include "status.hpp"

namespace gpujpeg::pipelines {

using Clock = std::chrono::steady_clock;

/// A mistake on the command line, which ends the program with status 2.
struct UsageError : std::runtime_error {
  using runtime_error::runtime_error;
};

/// From now on, the first Ctrl-C or SIGTERM is only noted. A second one ends the process.
void catch_first_interrupt();
bool is_interrupted();

/// Prints a line to standard error, in the place of the figures and without any password.
void say(const std::string& note);

/// Plays until the stream ends, and then returns true, or until `goes_on` returns false. That is
/// called about 20 times a second.
bool play(Pipeline& pipeline, Status& status, const std::function<bool()>& goes_on);

void print_summary(const Status& status);

/// Runs the body of main(), and turns what it throws into a message and an exit status.
int exit_status_of(const char* program, const std::function<void()>& body);

}  // namespace gpujpeg::pipelines
