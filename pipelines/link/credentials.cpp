#include "credentials.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <fstream>
#include <string_view>

#include "console.hpp"

namespace gpujpeg::pipelines {
namespace {

/// Bounded, since it may be /dev/urandom.
std::string read_small_file(const std::string& path) {
  constexpr std::streamsize most_bytes = 60'000;
  std::string bytes(most_bytes, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(bytes.data(), most_bytes);
  if (file) throw UsageError(path + " is too long for a password, a key or a certificate");
  if (!file.eof()) throw UsageError("cannot read " + path + ": " + g_strerror(errno));
  bytes.resize(file.gcount());
  return bytes;
}

/// Without what editors put around it.
std::string read_text(const std::string& path) {
  std::string text = read_small_file(path);
  if (!g_utf8_validate_len(text.data(), text.size(), nullptr)) {
    throw UsageError(path + " is not text in UTF-8; save it in that encoding");
  }
  if (constexpr std::string_view mark = "\xEF\xBB\xBF"; text.starts_with(mark)) {
    text.erase(0, mark.size());
  }
  return g_strstrip(text.data());
}

std::string read_password(const std::string& path) {
  std::string password = read_text(path);
  if (password.empty()) throw UsageError(path + " holds no password");
  if (password.find_first_of("\r\n") != std::string::npos) {
    throw UsageError(path + " has several lines, and must hold only the password");
  }
  return password;
}

Owned<GTlsCertificate> read_certificate(const std::string& path, const std::string& key_path) {
  if (!g_tls_backend_supports_tls(g_tls_backend_get_default())) {
    throw std::runtime_error("GLib has no TLS here; install glib-networking");
  }
  const std::string pem = read_text(path) + '\n' + (key_path.empty() ? "" : read_text(key_path));
  g_autoptr(GError) error = nullptr;
  Owned<GTlsCertificate> certificate(g_tls_certificate_new_from_pem(pem.c_str(), -1, &error));
  if (!certificate) throw UsageError("cannot use " + path + ": " + error->message);
  if (pem.find("PRIVATE KEY-----") == std::string::npos) {
    throw UsageError(key_path.empty() ? path + " has no private key; add --certificate-key"
                                      : key_path + " has no private key");
  }
  return certificate;
}

}  // namespace

Credentials::Credentials(const Options& options) {
  if (!options.password_file.empty()) password = read_password(options.password_file);
  if (!options.certificate.empty()) {
    certificate = read_certificate(options.certificate, options.certificate_key);
  }
}

std::string lasting_key_file(const std::string& path) {
  if (path.empty() || g_file_test(path.c_str(), G_FILE_TEST_IS_REGULAR)) return path;
  const std::string key = read_small_file(path);
  const int copy = memfd_create("key", MFD_CLOEXEC);
  if (write(copy, key.data(), key.size()) != std::ssize(key)) {
    throw std::runtime_error(std::string("cannot keep the key: ") + g_strerror(errno));
  }
  return "/proc/self/fd/" + std::to_string(copy);
}

}  // namespace gpujpeg::pipelines
