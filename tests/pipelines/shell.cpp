#include "shell.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <fstream>
#include <random>
#include <sstream>
#include <stdexcept>
#include <thread>

namespace gpujpeg::test {
namespace {

using namespace std::chrono_literals;

bool can_bind(int port, int socket_type) {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_port = htons(port);
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  const int descriptor = socket(AF_INET, socket_type, 0);
  const bool bound = bind(descriptor, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
  close(descriptor);
  return bound;
}

}  // namespace

Process::Process(const std::string& command) : log_path_("log-XXXXXX") {
  const int log = mkostemp(log_path_.data(), O_CLOEXEC);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, log, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, log, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  const std::array<const char*, 6> argv{"bash", "-eo", "pipefail", "-c", command.c_str(), nullptr};
  const int error =
      posix_spawnp(&id_, argv[0], &files, &attributes, const_cast<char**>(argv.data()), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  close(log);
  if (error != 0) throw std::runtime_error("cannot start bash");
}

Process::~Process() {
  if (status_) return;
  kill(-id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Process::interrupt() const { kill(-id_, SIGINT); }

Outcome Process::wait() {
  int status = 0;
  if (eventually([&] { return waitpid(id_, &status, WNOHANG) == id_; })) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return {status_.value_or(-1), output()};
}

std::string Process::output() const {
  const Bytes output = read_file(log_path_);
  return {output.begin(), output.end()};
}

testing::AssertionResult says(const Outcome& outcome, const std::string& text) {
  if (outcome.output.find(text) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "'" << text << "' is not in:\n" << outcome.output;
}

double figure(const std::string& output, const std::string& label) {
  const std::size_t at = output.rfind(label);
  return at == std::string::npos ? -1 : std::stod(output.substr(at + label.size()));
}

testing::AssertionResult succeeded(const Outcome& outcome) {
  if (outcome.status == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "exit status " << outcome.status << "\n" << outcome.output;
}

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + 90s;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(10ms);
  }
  return true;
}

// It is below the ports that the kernel hands out, one of which any client might get meanwhile.
int free_port() {
  std::random_device random;
  for (int attempt = 0; attempt < 100; ++attempt) {
    const int port = 8 * std::uniform_int_distribution(1250, 3999)(random);
    bool is_free = can_bind(port, SOCK_STREAM);
    for (int above = 0; above <= 4; ++above) is_free &= can_bind(port + above, SOCK_DGRAM);
    if (is_free) return port;
  }
  throw std::runtime_error("no port is free on 127.0.0.1");
}

// Reads the kernel's table, since trying to bind could take the port from under the receiver.
bool is_listening(int port) {
  std::ifstream table("/proc/net/udp");
  std::string line;
  std::getline(table, line);
  for (std::string slot, address; table >> slot >> address && std::getline(table, line);) {
    if (std::stoi(address.substr(address.find(':') + 1), nullptr, 16) == port) return true;
  }
  return false;
}

void write_file(const std::filesystem::path& path, const Bytes& bytes) {
  std::ofstream(path, std::ios::binary)
      .write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
}

ShellTest::ShellTest()
    : previous_folder_(std::filesystem::current_path()),
      folder_(std::filesystem::temp_directory_path() / "gpujpeg-XXXXXX") {
  if (!mkdtemp(folder_.data())) throw std::runtime_error("cannot create " + folder_);
  std::filesystem::current_path(folder_);
}

ShellTest::~ShellTest() {
  std::error_code ignored;
  std::filesystem::current_path(previous_folder_, ignored);
  std::filesystem::remove_all(folder_, ignored);
}

}  // namespace gpujpeg::test
