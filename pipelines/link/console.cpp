#include "console.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <iostream>

#include "pipelines/support/secrets.hpp"

namespace gpujpeg::pipelines {
namespace {

std::atomic<bool> has_interrupt = false;

/// On a terminal, each line of figures takes the place of the last.
const char* line_eraser(int descriptor) { return isatty(descriptor) ? "\r\033[K" : ""; }

}  // namespace

void catch_first_interrupt() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { has_interrupt = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

bool is_interrupted() { return has_interrupt; }

void say(const std::string& note) {
  std::cerr << line_eraser(STDERR_FILENO) + without_secrets(note) + '\n';
}

bool play(Pipeline& pipeline, Status& status, const std::function<bool()>& goes_on) {
  constexpr std::chrono::seconds period{1};
  const char* line_end = isatty(STDOUT_FILENO) ? "\033[K\r" : "\n";
  for (auto due = Clock::now() + period; !pipeline.ends_within(50 * GST_MSECOND);) {
    if (!goes_on()) return false;
    if (Clock::now() < due) continue;
    due = Clock::now() + period;
    std::cout << status.next_line() << line_end << std::flush;
  }
  return true;
}

void print_summary(const Status& status) {
  std::cout << line_eraser(STDOUT_FILENO) << status.summary() << std::endl;
}

int exit_status_of(const char* program, const std::function<void()>& body) {
  try {
    body();
    return 0;
  } catch (const std::exception& error) {
    say(program + std::string(": ") + error.what());
    return dynamic_cast<const UsageError*>(&error) ? 2 : 1;
  }
}

}  // namespace gpujpeg::pipelines
