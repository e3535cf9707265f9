#include "door.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include <algorithm>
#include <stdexcept>

namespace gpujpeg::pipelines::web {
namespace {

// With the viewers, this stays well below the usual limit of 1,024 descriptors.
constexpr std::size_t max_connections = 256;

Owned<GInetSocketAddress> address_of(GSocket* listener) {
  return Owned<GInetSocketAddress>(
      G_INET_SOCKET_ADDRESS(g_socket_get_local_address(listener, nullptr)));
}

void check_certificate(GTlsCertificate* certificate) {
  g_autoptr(GByteArray) key = nullptr;
  g_autofree gchar* key_uri = nullptr;
  g_object_get(certificate, "private-key", &key, "private-key-pkcs11-uri", &key_uri, nullptr);
  if (!key && !key_uri) throw std::runtime_error("the certificate comes without its private key");
}

}  // namespace

Owned<GSocket> listen_on(const WebServer::Settings& settings) {
  const auto failure = [&](const std::string& cause) {
    return std::runtime_error("the web server cannot listen on " + settings.address + ", port " +
                              std::to_string(settings.port) + ": " + cause);
  };
  if (settings.certificate) check_certificate(settings.certificate);
  if (settings.port < 0 || settings.port > 65535) throw failure("a port is from 0 to 65535");
  const std::string ip = settings.address == "localhost" ? "127.0.0.1" : settings.address;
  const Owned<GSocketAddress> address(
      g_inet_socket_address_new_from_string(ip.c_str(), settings.port));
  if (!address) throw failure("that is not an IP address");

  g_autoptr(GError) error = nullptr;
  Owned<GSocket> listener(g_socket_new(g_socket_address_get_family(address.get()),
                                       G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, &error));
  if (!listener) throw failure(error->message);
  g_socket_set_blocking(listener.get(), FALSE);
  g_socket_set_listen_backlog(listener.get(), max_connections);
  if (!g_socket_bind(listener.get(), address.get(), TRUE, &error) ||
      !g_socket_listen(listener.get(), &error)) {
    throw failure(error->message);
  }
  return listener;
}

std::string url_of(GSocket* listener, bool has_tls) {
  const Owned<GInetSocketAddress> address = address_of(listener);
  GInetAddress* ip = g_inet_socket_address_get_address(address.get());
  g_autofree gchar* host = g_inet_address_to_string(ip);
  const bool is_localhost = g_inet_address_get_is_any(ip) || g_str_equal(host, "127.0.0.1");
  g_autofree gchar* url = g_uri_join(
      G_URI_FLAGS_NONE, has_tls ? "https" : "http", nullptr, is_localhost ? "localhost" : host,
      g_inet_socket_address_get_port(address.get()), "/", nullptr, nullptr);
  return url;
}

bool is_loopback(GSocket* listener) {
  return g_inet_address_get_is_loopback(
      g_inet_socket_address_get_address(address_of(listener).get()));
}

Door::Door(GSocket* listener, SoupServer* http, const WebServer::Settings& settings)
    : listener_(listener), http_(http), settings_(settings) {
  sweep();
}

Door::~Door() {
  accepting_.reset();
  connections_.clear();
  soup_server_disconnect(http_);
  while (handshakes_ > 0) g_main_context_iteration(g_main_context_get_thread_default(), TRUE);
}

std::unique_ptr<Connection> Door::release(SoupServerMessage* request) {
  const GSocketAddress* peer = soup_server_message_get_remote_address(request);
  const auto found = std::find_if(connections_.begin(), connections_.end(),
                                  [&](const auto& each) { return each->peer.get() == peer; });
  if (found == connections_.end()) return nullptr;
  std::unique_ptr<Connection> connection = std::move(*found);
  connections_.erase(found);
  return connection;
}

void Door::sweep() {
  const auto too_old = std::chrono::steady_clock::now() - settings_.patience;
  connections_.remove_if([&](const auto& each) {
    return each->start < too_old || g_socket_is_closed(each->socket.get());
  });
  if (accepting_ && !g_source_is_destroyed(accepting_.get())) return;
  accepting_ = attach(
      g_socket_create_source(listener_, G_IO_IN, nullptr),
      +[](GSocket*, GIOCondition, Door* door) -> gboolean { return door->accept(); }, this);
}

/// After a failure, such as for lack of descriptors, it rests until the next sweep.
bool Door::accept() {
  Owned<GSocket> socket(g_socket_accept(listener_, nullptr, nullptr));
  if (!socket) return false;
  Owned<GSocketAddress> peer(g_socket_get_remote_address(socket.get(), nullptr));
  if (!peer) return true;
  g_socket_set_option(socket.get(), IPPROTO_TCP, TCP_NODELAY, 1, nullptr);
  // This ends it if the client vanishes while what it is sent still fits the socket's buffer.
  g_socket_set_option(socket.get(), IPPROTO_TCP, TCP_USER_TIMEOUT,
                      std::chrono::milliseconds(settings_.patience).count(), nullptr);
  Owned<GIOStream> stream(G_IO_STREAM(g_socket_connection_factory_create_connection(socket.get())));
  if (settings_.certificate) {
    stream.reset(g_tls_server_connection_new(stream.get(), settings_.certificate, nullptr));
    if (!stream) return true;
  }

  // The oldest makes room, so that idle connections cannot lock anybody out.
  sweep();
  if (connections_.size() == max_connections) connections_.pop_front();
  Connection& connection = *connections_.emplace_back(std::make_unique<Connection>());
  connection.socket = std::move(socket);
  connection.peer = std::move(peer);
  connection.stream = std::move(stream);
  if (!settings_.certificate) {
    admit(connection);
    return true;
  }
  ++handshakes_;
  g_tls_connection_handshake_async(
      G_TLS_CONNECTION(connection.stream.get()), G_PRIORITY_DEFAULT, nullptr,
      [](GObject* tls, GAsyncResult* result, gpointer door) {
        static_cast<Door*>(door)->finish_handshake(G_TLS_CONNECTION(tls), result);
      },
      this);
  return true;
}

void Door::finish_handshake(GTlsConnection* tls, GAsyncResult* result) {
  --handshakes_;
  const bool has_succeeded = g_tls_connection_handshake_finish(tls, result, nullptr);
  const auto found = std::find_if(connections_.begin(), connections_.end(), [&](const auto& each) {
    return each->stream.get() == G_IO_STREAM(tls);
  });
  if (found == connections_.end()) return;
  if (has_succeeded) {
    admit(**found);
  } else {
    connections_.erase(found);
  }
}

void Door::admit(const Connection& connection) {
  soup_server_accept_iostream(http_, connection.stream.get(),
                              G_SOCKET_ADDRESS(address_of(listener_).get()), connection.peer.get(),
                              nullptr);
}

}  // namespace gpujpeg::pipelines::web
