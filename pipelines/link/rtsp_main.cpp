// gpujpeg-rtsp-server, the program behind pipelines/serve: offers one launch line's stream.
#include <iostream>

#include "console.hpp"
#include "rtsp_server.hpp"

namespace gpujpeg::pipelines {
namespace {

/// Otherwise a bad source or a missing GPU would show only to clients, as "503 Service
/// Unavailable".
void try_one_packet(const std::string& line) {
  Pipeline(line + "! fakesink num-buffers=1").run_to_end();
}

void serve_launch_line(int argc, char** argv) {
  RtspServer::Settings settings;
  g_autofree gchar* address = nullptr;
  gboolean is_shared = FALSE;
  const GOptionEntry entries[] = {
      {"address", 0, 0, G_OPTION_ARG_STRING, &address, "To listen on (default: 127.0.0.1)", "IP"},
      {"port", 0, 0, G_OPTION_ARG_INT, &settings.port, "0 takes a free one (default: 8554)", "N"},
      {"shared", 0, 0, G_OPTION_ARG_NONE, &is_shared, "One pipeline for all clients", {}},
      {}};
  g_autoptr(GOptionContext) context = g_option_context_new("PIPELINE...");
  g_option_context_set_summary(context, "PIPELINE ends in a payloader named pay0.");
  g_option_context_add_main_entries(context, entries, nullptr);
  g_autoptr(GError) error = nullptr;
  if (!g_option_context_parse(context, &argc, &argv, &error)) {
    throw std::runtime_error(error->message);
  }
  if (argc < 2) throw std::runtime_error("no pipeline is given; pipelines/serve is the easy way");
  if (address) settings.address = address;

  const std::string line = launch_line({argv + 1, argv + argc});
  try_one_packet(line);
  RtspServer server(settings);
  server.offer({line, is_shared != FALSE});
  catch_first_interrupt();
  std::cout << "Serving " << server.url() << std::endl;
  while (!is_interrupted()) g_usleep(50'000);
}

}  // namespace
}  // namespace gpujpeg::pipelines

int main(int argc, char** argv) {
  using namespace gpujpeg::pipelines;
  gst_init(nullptr, nullptr);
  // Clients' pipelines may still be running, and exit handlers would unload CUDA under them.
  std::_Exit(exit_status_of("serve", [&] { serve_launch_line(argc, argv); }));
}
