#include "access.hpp"

#include <string_view>

#include "pipelines/support/owned.hpp"

namespace gpujpeg::pipelines::web {
namespace {

gchar* digest_of(const char* password) {
  return g_compute_checksum_for_string(G_CHECKSUM_SHA256, password, -1);
}

/// Digests have one length, and all of it is compared, so the time taken tells nothing.
gboolean is_right(SoupAuthDomain*, SoupServerMessage*, const char* /*user*/, const char* password,
                  gpointer right_digest) {
  g_autofree gchar* digest = digest_of(password);
  int difference = 0;
  for (int i = 0; digest[i]; ++i) difference |= digest[i] ^ static_cast<gchar*>(right_digest)[i];
  return difference == 0;
}

}  // namespace

void require_password(SoupServer* http, const std::string& password) {
  const Owned<SoupAuthDomain> domain(soup_auth_domain_basic_new("realm", "gpujpeg", nullptr));
  soup_auth_domain_basic_set_auth_callback(domain.get(), is_right, digest_of(password.c_str()),
                                           g_free);
  soup_auth_domain_add_path(domain.get(), "/");
  soup_server_add_auth_domain(http, domain.get());
}

bool is_safe_from_rebinding(SoupServerMessage* request) {
  g_autofree gchar* host =
      g_ascii_strdown(g_uri_get_host(soup_server_message_get_uri(request)), -1);
  const std::string_view name = host;
  return g_hostname_is_ip_address(host) || name == "localhost" || name.ends_with(".localhost");
}

}  // namespace gpujpeg::pipelines::web
