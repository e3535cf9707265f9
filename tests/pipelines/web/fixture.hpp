// A server to test, and pictures for it to show.
#pragma once

#include <gmock/gmock.h>

#include <optional>
#include <string>

#include "client.hpp"
#include "pipelines/web/server.hpp"
#include "tests/pipelines/shell.hpp"
#include "tests/support/jpeg_bytes.hpp"
#include "tests/support/reference.hpp"

namespace gpujpeg::test {

using pipelines::Owned;
using pipelines::WebServer;
using testing::HasSubstr;

inline std::string text_of(const Bytes& bytes) { return {bytes.begin(), bytes.end()}; }

inline std::string scene(int width, int height, unsigned seed = 1) {
  return text_of(
      reference_encode(painted(PixelFormat::i420, width, height, Pattern::scene, seed), {}));
}

class Web : public ShellTest {
 protected:
  static void SetUpTestSuite() { gst_init(nullptr, nullptr); }

  void start(const WebServer::Settings& settings = {}) {
    server.emplace(settings);
    url = server->url();
  }
  int port() const { return static_cast<int>(figure(url, ":")); }

  void show(const std::string& jpeg, const char* caps = nullptr) {
    g_autoptr(GstBuffer) buffer = gst_buffer_new_memdup(jpeg.data(), jpeg.size());
    server->show(buffer, Owned<GstCaps>(caps ? gst_caps_from_string(caps) : nullptr).get());
  }

  Response get(const std::string& path, const Headers& headers = {}) {
    return Client(url, certificate.get()).fetch("GET " + path, headers);
  }

  /// -1 if there is none of that name.
  double metric(const std::string& name) {
    return figure(get("/metrics").body, "\ngpujpeg_" + name + ' ');
  }

  /// A viewer whose first part is still to be read.
  Client watch() {
    Client client(url, certificate.get());
    EXPECT_EQ(client.ask("GET /stream.mjpg").status, 200);
    return client;
  }

  GTlsCertificate* make_certificate() {
    EXPECT_TRUE(write_certificate());
    certificate.reset(g_tls_certificate_new_from_files("certificate.pem", "key.pem", nullptr));
    EXPECT_TRUE(certificate) << "TLS needs glib-networking";
    return certificate.get();
  }

  Owned<GTlsCertificate> certificate;
  std::optional<WebServer> server;
  std::string url;
};

}  // namespace gpujpeg::test
