// The program behind pipelines/serve: offers one pipeline's stream over RTSP.
#include <glib-unix.h>
#include <gst/rtsp-server/rtsp-server.h>

#include <csignal>
#include <iostream>
#include <stdexcept>

#include "pipelines/support/pipeline.hpp"

namespace gpujpeg::pipelines {
namespace {

constexpr const char* mount_point = "/video";

struct Options {
  std::string address = "127.0.0.1";
  int port = 8554;
  gboolean is_shared = FALSE;
  std::vector<std::string> words;
};

Options parse_options(int argc, char** argv) {
  Options options;
  g_autofree gchar* address = nullptr;
  const GOptionEntry entries[] = {
      {"address", 0, 0, G_OPTION_ARG_STRING, &address, "To listen on (default: 127.0.0.1)", "IP"},
      {"port", 0, 0, G_OPTION_ARG_INT, &options.port, "0 takes a free one (default: 8554)", "N"},
      {"shared", 0, 0, G_OPTION_ARG_NONE, &options.is_shared, "One pipeline for all clients", {}},
      {}};
  g_autoptr(GOptionContext) context = g_option_context_new("PIPELINE...");
  g_option_context_set_summary(context, "PIPELINE ends in a payloader named pay0.");
  g_option_context_add_main_entries(context, entries, nullptr);
  g_autoptr(GError) error = nullptr;
  if (!g_option_context_parse(context, &argc, &argv, &error)) {
    throw std::runtime_error(error->message);
  }
  if (argc < 2) throw std::runtime_error("no pipeline is given; pipelines/serve is the easy way");
  if (address) options.address = address;
  options.words.assign(argv + 1, argv + argc);
  return options;
}

/// Otherwise a bad source or a missing GPU would show only to clients, as "503 Service
/// Unavailable".
void try_one_packet(std::vector<std::string> words) {
  words.insert(words.end(), {"!", "fakesink", "num-buffers=1"});
  Pipeline(words).run_to_end();
}

Owned<GstRTSPMediaFactory> make_factory(const Options& options, GInetAddress* address) {
  Owned<GstRTSPMediaFactory> factory(gst_rtsp_media_factory_new());
  gst_rtsp_media_factory_set_launch(factory.get(),
                                    ("( " + launch_line(options.words) + ")").c_str());
  gst_rtsp_media_factory_set_shared(factory.get(), options.is_shared);
  gst_rtsp_media_factory_set_protocols(
      factory.get(), GstRTSPLowerTrans(GST_RTSP_LOWER_TRANS_UDP | GST_RTSP_LOWER_TRANS_TCP));
  if (!g_inet_address_get_is_any(address)) {
    // Without a pool, the RTP and RTCP sockets would listen on every address.
    const Owned<GstRTSPAddressPool> pool(gst_rtsp_address_pool_new());
    const char* only = options.address.c_str();
    gst_rtsp_address_pool_add_range(pool.get(), only, only, 20000, 29999, 0);
    gst_rtsp_media_factory_set_address_pool(factory.get(), pool.get());
  }
  return factory;
}

/// A client that vanishes without a TEARDOWN would be sent packets for ever.
gboolean end_silent_sessions(gpointer server) {
  const Owned<GstRTSPSessionPool> pool(gst_rtsp_server_get_session_pool(GST_RTSP_SERVER(server)));
  gst_rtsp_session_pool_cleanup(pool.get());
  return G_SOURCE_CONTINUE;
}

gboolean quit(gpointer loop) {
  g_main_loop_quit(static_cast<GMainLoop*>(loop));
  return G_SOURCE_REMOVE;
}

void serve(const Options& options) {
  g_autoptr(GInetAddress) address = g_inet_address_new_from_string(options.address.c_str());
  if (!address) throw std::runtime_error("'" + options.address + "' is not an IP address");
  try_one_packet(options.words);

  const Owned<GstRTSPServer> server(gst_rtsp_server_new());
  gst_rtsp_server_set_address(server.get(), options.address.c_str());
  gst_rtsp_server_set_service(server.get(), std::to_string(options.port).c_str());
  const Owned<GstRTSPMountPoints> mounts(gst_rtsp_server_get_mount_points(server.get()));
  gst_rtsp_mount_points_add_factory(mounts.get(), mount_point,
                                    make_factory(options, address).release());
  g_autoptr(GError) error = nullptr;
  g_autoptr(GSource) listener = gst_rtsp_server_create_source(server.get(), nullptr, &error);
  if (!listener) throw std::runtime_error(error ? error->message : "cannot listen");
  g_source_attach(listener, nullptr);

  g_autoptr(GMainLoop) loop = g_main_loop_new(nullptr, FALSE);
  g_timeout_add_seconds(2, end_silent_sessions, server.get());
  for (const int signal : {SIGINT, SIGTERM}) g_unix_signal_add(signal, quit, loop);
  g_autofree gchar* url =
      g_uri_join(G_URI_FLAGS_NONE, "rtsp", nullptr, options.address.c_str(),
                 gst_rtsp_server_get_bound_port(server.get()), mount_point, nullptr, nullptr);
  std::cout << "Serving " << url << std::endl;
  g_main_loop_run(loop);
}

}  // namespace
}  // namespace gpujpeg::pipelines

int main(int argc, char** argv) {
  gst_init(nullptr, nullptr);
  try {
    gpujpeg::pipelines::serve(gpujpeg::pipelines::parse_options(argc, argv));
    // Clients' pipelines may still be running, and exit handlers would unload CUDA under them.
    std::_Exit(0);
  } catch (const std::exception& error) {
    std::cerr << "serve: " << error.what() << '\n';
    return 1;
  }
}
