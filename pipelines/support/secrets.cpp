#include "secrets.hpp"

#include <glib.h>

namespace gpujpeg::pipelines {

std::string without_secrets(const std::string& text, const std::string& stand_in) {
  // People do not escape their passwords, so one in a URI reaches to the last @.
  static const GRegex* const secret = g_regex_new(
      R"(://[^/:\s]*:\K\S+(?=@)|(?:pass(?:phrase|word|wd)?|pwd?|token|secret)=\K(?:"[^"]*"|[^&\s"]+))",
      GRegexCompileFlags(G_REGEX_CASELESS | G_REGEX_RAW), {}, nullptr);
  g_autofree gchar* hidden =
      g_regex_replace_literal(secret, text.c_str(), -1, 0, stand_in.c_str(), {}, nullptr);
  return hidden ? hidden : stand_in;
}

}  // namespace gpujpeg::pipelines
