#include "launch_text.hpp"

#include <iostream>

#include "console.hpp"
#include "pipelines/support/secrets.hpp"

namespace gpujpeg::pipelines {
namespace {

bool is_plain(const std::string& word) {
  return g_regex_match_simple(R"(^[\w.,:/=+@%-]+\z)", word.c_str(), G_REGEX_RAW, {});
}

std::string for_shell(const std::string& word) {
  if (is_plain(word) || word == "!") return word;
  g_autofree gchar* quoted = g_shell_quote(word.c_str());
  return quoted;
}

}  // namespace

std::string property(const char* name, const std::string& value) {
  if (value.empty()) return {};
  std::string text;
  for (const char letter : value) {
    if (letter == '"' || letter == '\\') text += '\\';
    text += letter;
  }
  return std::string(" ") + name + '=' + (is_plain(value) ? value : '"' + text + '"');
}

std::string property(const char* name, std::optional<int> value) {
  return property(name, value ? std::to_string(*value) : "");
}

std::string fields_of(std::optional<Size> size) {
  if (!size) return {};
  return ",width=" + std::to_string(size->width) + ",height=" + std::to_string(size->height);
}

std::string fields_of(std::optional<Rate> rate) {
  if (!rate) return {};
  return ",framerate=" + std::to_string(rate->frames) + '/' + std::to_string(rate->seconds);
}

std::string link_properties(const Options& options, int port_offset) {
  return property(options.command == Command::send ? "host" : "address", options.address) +
         property("port", options.port.value_or(default_link_port) + port_offset) +
         property("key-file", options.key_file) + property("multicast-iface", options.interface) +
         property("ttl-mc", options.ttl) + property("latency", options.latency) +
         (options.has_no_feedback ? " feedback=false" : "");
}

Owned<GstElement> parse_branch(const std::string& text) {
  g_autoptr(GError) error = nullptr;
  GstElement* bin = gst_parse_bin_from_description_full(text.c_str(), TRUE, nullptr,
                                                        GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (!bin) throw std::runtime_error(error->message);
  return Owned<GstElement>(GST_ELEMENT(gst_object_ref_sink(bin)));
}

void print_pipeline(const std::string& text, const Options& options) {
  const std::string mark = "\x01";
  const std::string hidden = without_secrets(text, mark);
  // gst-launch-1.0 joins its arguments again, and leaves the spaces between double quotes alone.
  g_autoptr(GRegex) words = g_regex_new(R"((?:"(?:\\.|[^"\\])*"|\S)+)", G_REGEX_RAW, {}, nullptr);
  g_autoptr(GMatchInfo) match = nullptr;
  std::string line = "gst-launch-1.0 -e";
  for (g_regex_match(words, hidden.c_str(), {}, &match); g_match_info_matches(match);
       g_match_info_next(match, nullptr)) {
    g_autofree gchar* word = g_match_info_fetch(match, 0);
    line += ' ' + for_shell(word);
  }
  for (std::size_t at = 0; (at = line.find(mark)) != std::string::npos;) {
    line.replace(at, mark.size(), R"('"$PASSWORD"')");
  }
  if (hidden != text) say("Set PASSWORD in the shell before you run this line.");
  if (options.web_port || !options.record.empty()) {
    say("The line leaves out --record and --web, which are the program's own work.");
  }
  std::cout << line << std::endl;
}

}  // namespace gpujpeg::pipelines
