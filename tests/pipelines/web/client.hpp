// A plain HTTP client, which reads only when it is told to.
#pragma once

#include <gio/gio.h>

#include <map>
#include <string>

#include "pipelines/support/owned.hpp"

namespace gpujpeg::test {

using Headers = std::map<std::string, std::string>;

struct Response {
  int status = 0;
  Headers headers;
  std::string body;
};

/// Throws if the connection fails, or is silent for a time that means a hang.
class Client {
 public:
  /// An https server must show the certificate `trusted`.
  explicit Client(const std::string& url, GTlsCertificate* trusted = nullptr);

  void send(const std::string& bytes);

  /// Sends a request, and reads the response up to its body.
  Response ask(const std::string& request_line, Headers headers = {});
  /// With the body.
  Response fetch(const std::string& request_line, const Headers& headers = {});

  /// The next JPEG of a multipart stream.
  std::string part();
  /// All that comes until the server ends the connection.
  std::string rest();

  /// Keeps the kernel from reading ahead by megabytes.
  void limit_buffer(int bytes);

 private:
  std::string line();
  Headers header_lines();

  pipelines::Owned<GSocket> socket_;
  pipelines::Owned<GIOStream> stream_;
  pipelines::Owned<GDataInputStream> input_;
};

}  // namespace gpujpeg::test
