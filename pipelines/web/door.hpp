// Accepts connections for libsoup, and bounds their number and their time.
#pragma once

#include <libsoup/soup.h>

#include <list>
#include <memory>
#include <string>

#include "connection.hpp"
#include "server.hpp"
#include "source.hpp"

namespace gpujpeg::pipelines::web {

/// Throws if it cannot listen as the settings say.
Owned<GSocket> listen_on(const WebServer::Settings& settings);

std::string url_of(GSocket* listener, bool has_tls);
bool is_loopback(GSocket* listener);

/// libsoup's own listener keeps any number of connections for ever, and stops for good when one
/// cannot be accepted. Here each gets one request, and a limited time for it.
class Door {
 public:
  Door(GSocket* listener, SoupServer* http, const WebServer::Settings& settings);
  Door(const Door&) = delete;
  Door& operator=(const Door&) = delete;
  ~Door();

  /// Hands over the connection that a request came by. Null if its time has run out.
  std::unique_ptr<Connection> release(SoupServerMessage* request);

  /// To be called now and then.
  void sweep();

 private:
  bool accept();
  void finish_handshake(GTlsConnection* tls, GAsyncResult* result);
  void admit(const Connection& connection);

  GSocket* listener_;
  SoupServer* http_;
  const WebServer::Settings& settings_;
  Source accepting_;
  std::list<std::unique_ptr<Connection>> connections_;  ///< The oldest first.
  int handshakes_ = 0;
};

}  // namespace gpujpeg::pipelines::web
