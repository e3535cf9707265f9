#include "browser.hpp"

#include <fcntl.h>
#include <json-glib/json-glib.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sstream>
#include <stdexcept>

namespace gpujpeg::test {
namespace {

// The sandbox does not start for root. The resolver's rules catch what the other flags miss.
constexpr const char* launch =
    "HOME=$PWD TMPDIR=$PWD exec chromium --headless --no-sandbox --disable-gpu --no-first-run"
    " --user-data-dir=profile --disable-background-networking --disable-component-update"
    " --disable-sync --disable-extensions --disable-breakpad --no-proxy-server"
    " --host-resolver-rules='MAP localhost 127.0.0.1, MAP * ~NOTFOUND'"
    " --remote-debugging-pipe about:blank 3<commands 4>answers";

int open_pipe(const char* name) {
  mkfifo(name, 0600);
  return open(name, O_RDWR | O_CLOEXEC);
}

std::string json_string(const std::string& text) {
  g_autoptr(JsonNode) node = json_node_init_string(json_node_alloc(), text.c_str());
  g_autofree gchar* json = json_to_string(node, FALSE);
  return json;
}

}  // namespace

Browser::Browser()
    : commands_(open_pipe("commands")), answers_(open_pipe("answers")), chromium_(launch) {
  const std::string tab =
      call("Target.createTarget", R"("url": "about:blank")", "$.result.targetId");
  session_ = call("Target.attachToTarget", R"("flatten": true, "targetId": )" + json_string(tab),
                  "$.result.sessionId");
}

Browser::~Browser() {
  close(commands_);  // This tells it to end.
  chromium_.wait();
  close(answers_);
}

void Browser::open(const std::string& url) { call("Page.navigate", "\"url\":" + json_string(url)); }

void Browser::resize(int width, int height) {
  std::ostringstream parameters;
  parameters << R"("deviceScaleFactor": 1, "mobile": false, "width": )" << width
             << R"(, "height": )" << height;
  call("Emulation.setDeviceMetricsOverride", parameters.str());
}

std::string Browser::evaluate(const std::string& expression) {
  return call("Runtime.evaluate", "\"expression\":" + json_string("String(" + expression + ')'),
              "$.result.result.value");
}

testing::AssertionResult Browser::comes_to(const std::string& expression, const std::string& value,
                                           const std::function<void()>& meanwhile) {
  std::string last;
  const auto has_come = [&] {
    meanwhile();
    return (last = evaluate(expression)) == value;
  };
  if (eventually(has_come)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << expression << " stays '" << last << "'";
}

std::string Browser::call(const std::string& method, const std::string& parameters,
                          const char* path) {
  std::ostringstream command;
  command << R"({"id": )" << ++calls_ << R"(, "method": )" << json_string(method)
          << R"(, "sessionId": )" << json_string(session_) << R"(, "params": {)" << parameters
          << "}}" << '\0';
  const std::string bytes = command.str();
  if (write(commands_, bytes.data(), bytes.size()) < 0) throw std::runtime_error("no pipe");
  for (;;) {
    g_autoptr(JsonNode) answer = json_from_string(receive().c_str(), nullptr);
    if (!json_object_has_member(json_node_get_object(answer), "id")) continue;  // An event.
    g_autoptr(JsonNode) matches = json_path_query(path, answer, nullptr);
    JsonArray* values = json_node_get_array(matches);
    return json_array_get_length(values) > 0 ? json_array_get_string_element(values, 0) : "";
  }
}

std::string Browser::receive() {
  std::string message;
  pollfd readable{answers_, POLLIN, 0};
  for (char letter = 0; poll(&readable, 1, 90'000) == 1 && read(answers_, &letter, 1) == 1;) {
    if (letter == '\0') return message;
    message += letter;
  }
  throw std::runtime_error("Chromium does not answer:\n" + chromium_.output());
}

}  // namespace gpujpeg::test
