// gpujpeg-link: sends, receives and serves a programme.
#include <clocale>
#include <csignal>
#include <cstring>
#include <iostream>

#include "commands.hpp"
#include "console.hpp"
#include "pipelines/support/secrets.hpp"

namespace gpujpeg::pipelines {
namespace {

/// Every user of the host can read a process's arguments.
void wipe_secrets(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    if (without_secrets(argv[i]) != argv[i]) std::memset(argv[i], '*', std::strlen(argv[i]));
  }
}

void load_gstreamer() {
  gst_init(nullptr, nullptr);
  const Owned<GstElementFactory> depayloader(gst_element_factory_find("rtpgpujpegdepay"));
  if (!depayloader) {
    throw std::runtime_error(
        "GStreamer does not find the plugin; set GST_PLUGIN_PATH to the folder of "
        "libgstgpujpeg.so");
  }
  // It reads more cameras than the stock one does.
  gst_plugin_feature_set_rank(GST_PLUGIN_FEATURE(depayloader.get()), GST_RANK_PRIMARY + 1);
}

std::string stream_name(const Options& options) {
  if (options.command == Command::receive) {
    return "Port " + std::to_string(options.port.value_or(default_link_port));
  }
  return options.source.empty() ? "Test pattern" : without_secrets(options.source);
}

void run_command(Options options) {
  const Credentials credentials(options);
  if (!options.prints_pipeline) options.key_file = lasting_key_file(options.key_file);
  catch_first_interrupt();
  std::signal(SIGPIPE, SIG_IGN);
  load_gstreamer();

  std::unique_ptr<WebServer> web;
  if (options.web_port && !options.prints_pipeline) {
    WebServer::Settings settings{.port = *options.web_port,
                                 .password = credentials.password,
                                 .certificate = credentials.certificate.get(),
                                 .name = stream_name(options)};
    if (!options.web_address.empty()) settings.address = options.web_address;
    web = std::make_unique<WebServer>(settings);
    std::cout << "Showing it at " << web->url() << std::endl;
  }
  switch (options.command) {
    case Command::send:
      return send(options, web.get());
    case Command::receive:
      return receive(options, web.get());
    case Command::serve:
      return serve(options, web.get(), credentials);
  }
}

}  // namespace
}  // namespace gpujpeg::pipelines

int main(int argc, char** argv) {
  using namespace gpujpeg::pipelines;
  std::setlocale(LC_CTYPE, "");
  const int status = exit_status_of("gpujpeg-link", [&] {
    std::vector<char*> arguments(argv, argv + argc + 1);  // The parser takes from the list.
    const std::optional<Options> options = parse_options(argc, arguments.data());
    wipe_secrets(argc, argv);
    if (options) run_command(*options);
  });
  // The pipelines of RTSP clients may still be running, and exit handlers would pull their
  // libraries away.
  std::fflush(nullptr);
  std::_Exit(status);
}
