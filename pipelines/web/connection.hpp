// One client's TCP connection.
#pragma once

#include <gio/gio.h>
#include <sys/socket.h>

#include <chrono>

#include "pipelines/support/owned.hpp"

namespace gpujpeg::pipelines::web {

/// Ends with this object, whoever else holds its stream.
struct Connection {
  Owned<GSocket> socket;
  Owned<GSocketAddress> peer;
  Owned<GIOStream> stream;  ///< The socket's own, or TLS over that.
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();

  /// An orderly end would leave a client that is still sending waiting for room.
  void end_with_reset() const {
    const linger none{1, 0};
    setsockopt(g_socket_get_fd(socket.get()), SOL_SOCKET, SO_LINGER, &none, sizeof none);
  }

  // Closing TLS would wait for a stalled client. This wakes whoever waits, and what has been
  // written is still delivered.
  ~Connection() { g_socket_shutdown(socket.get(), TRUE, TRUE, nullptr); }
};

}  // namespace gpujpeg::pipelines::web
