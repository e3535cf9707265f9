// A UDP socket, for tests that stand between a sender and a receiver.
#pragma once

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>

#include "shell.hpp"

namespace gpujpeg::test {

class Socket {
 public:
  Socket(const char* address, int port) {
    const sockaddr_in own = place(address, port);
    EXPECT_EQ(bind(descriptor_, reinterpret_cast<const sockaddr*>(&own), sizeof own), 0);
  }
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket() { close(descriptor_); }

  template <typename Value>
  bool set(int level, int option, const Value& value) const {
    return setsockopt(descriptor_, level, option, &value, sizeof value) == 0;
  }

  void send(const Bytes& packet, const char* address, int port) const {
    const sockaddr_in to = place(address, port);
    sendto(descriptor_, packet.data(), packet.size(), 0, reinterpret_cast<const sockaddr*>(&to),
           sizeof to);
  }

  /// Empty if nothing comes.
  Bytes receive(int milliseconds, int* from_port = nullptr) const {
    pollfd wanted{descriptor_, POLLIN, 0};
    if (poll(&wanted, 1, milliseconds) != 1) return {};
    Bytes packet(2000);
    sockaddr_in from{};
    socklen_t size = sizeof from;
    packet.resize(std::max<ssize_t>(recvfrom(descriptor_, packet.data(), packet.size(), 0,
                                             reinterpret_cast<sockaddr*>(&from), &size),
                                    0));
    if (from_port) *from_port = ntohs(from.sin_port);
    return packet;
  }

 private:
  static sockaddr_in place(const char* address, int port) {
    return {AF_INET, htons(port), {inet_addr(address)}, {}};
  }

  int descriptor_ = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
};

}  // namespace gpujpeg::test
