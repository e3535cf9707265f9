#include "client.hpp"

#include <sys/socket.h>

#include <array>
#include <stdexcept>

namespace gpujpeg::test {
namespace {

using pipelines::Owned;

void check(const GError* error) {
  if (error) throw std::runtime_error(error->message);
}

gboolean is_trusted(GTlsConnection*, GTlsCertificate* shown, GTlsCertificateFlags,
                    GTlsCertificate* trusted) {
  return g_tls_certificate_is_same(shown, trusted);
}

}  // namespace

Client::Client(const std::string& url, GTlsCertificate* trusted) {
  const Owned<GSocketClient> dialler(g_socket_client_new());
  g_socket_client_set_enable_proxy(dialler.get(), FALSE);
  g_socket_client_set_timeout(dialler.get(), 90);
  g_autoptr(GError) error = nullptr;
  stream_.reset(
      G_IO_STREAM(g_socket_client_connect_to_uri(dialler.get(), url.c_str(), 0, nullptr, &error)));
  check(error);
  socket_.reset(g_object_ref(g_socket_connection_get_socket(G_SOCKET_CONNECTION(stream_.get()))));
  if (trusted) {
    stream_.reset(g_tls_client_connection_new(stream_.get(), nullptr, &error));
    check(error);
    g_signal_connect(stream_.get(), "accept-certificate", G_CALLBACK(is_trusted), trusted);
    g_tls_connection_handshake(G_TLS_CONNECTION(stream_.get()), nullptr, &error);
    check(error);
  }
  input_.reset(g_data_input_stream_new(g_io_stream_get_input_stream(stream_.get())));
  g_data_input_stream_set_newline_type(input_.get(), G_DATA_STREAM_NEWLINE_TYPE_CR_LF);
}

void Client::send(const std::string& bytes) {
  g_autoptr(GError) error = nullptr;
  g_output_stream_write_all(g_io_stream_get_output_stream(stream_.get()), bytes.data(),
                            bytes.size(), nullptr, nullptr, &error);
  check(error);
}

Response Client::ask(const std::string& request_line, Headers headers) {
  headers.emplace("Host", "localhost");
  std::string request = request_line + " HTTP/1.1\r\n";
  for (const auto& [name, value] : headers) {
    request.append(name).append(": ").append(value).append("\r\n");
  }
  send(request + "\r\n");
  const int status = std::stoi(line().substr(sizeof "HTTP/1.1"));
  return {status, header_lines(), {}};
}

Response Client::fetch(const std::string& request_line, const Headers& headers) {
  Response response = ask(request_line, headers);
  response.body = rest();
  return response;
}

std::string Client::part() {
  if (line() != "--gpujpeg-frame") throw std::runtime_error("no boundary");
  const Headers headers = header_lines();
  if (headers.at("Content-Type") != "image/jpeg") throw std::runtime_error("not a JPEG");
  std::string jpeg(std::stoul(headers.at("Content-Length")), '\0');
  g_autoptr(GError) error = nullptr;
  gsize size = 0;
  g_input_stream_read_all(G_INPUT_STREAM(input_.get()), jpeg.data(), jpeg.size(), &size, nullptr,
                          &error);
  check(error);
  if (!line().empty()) throw std::runtime_error("the part is longer than it says");
  return jpeg;
}

std::string Client::rest() {
  std::string all;
  std::array<char, 4096> some{};
  g_autoptr(GError) error = nullptr;
  for (gssize size = 0; (size = g_input_stream_read(G_INPUT_STREAM(input_.get()), some.data(),
                                                    some.size(), nullptr, &error)) > 0;) {
    all.append(some.data(), size);
  }
  if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT)) check(error);
  return all;
}

void Client::limit_buffer(int bytes) {
  g_socket_set_option(socket_.get(), SOL_SOCKET, SO_RCVBUF, bytes, nullptr);
}

std::string Client::line() {
  g_autoptr(GError) error = nullptr;
  g_autofree char* text = g_data_input_stream_read_line(input_.get(), nullptr, nullptr, &error);
  check(error);
  if (!text) throw std::runtime_error("the connection has ended");
  return text;
}

Headers Client::header_lines() {
  Headers headers;
  for (std::string text = line(); !text.empty(); text = line()) {
    const std::size_t colon = text.find(": ");
    headers[text.substr(0, colon)] = text.substr(colon + 2);
  }
  return headers;
}

}  // namespace gpujpeg::test
