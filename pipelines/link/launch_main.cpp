// gpujpeg-launch: gst-launch-1.0 for the scripts, with a line of figures and a clean end on Ctrl-C.
#include <gio/gio.h>
#include <sys/socket.h>

#include <atomic>
#include <iostream>
#include <utility>

#include "pipelines/support/observe.hpp"
#include "recorder.hpp"

namespace gpujpeg::pipelines {
namespace {

constexpr const char* usage = R"(Usage: gpujpeg-launch [--frames N] [--record FILE] PIPELINE...

Runs a pipeline in the words of gst-launch-1.0, and prints figures each second. They come from
the elements named encoder or decoder, depayloader, backlog and socket. A parsebin named
parser must have one of its streams taken, and an element named muxer writes nothing if it gets no
frame. Ctrl-C ends the stream in order, so that files are complete, and a second Ctrl-C ends it at
once. --record keeps the JPEGs that leave the depayloader.
)";

/// Asks the socket, since being root does not lift the limit in a container.
void advise_on_socket_buffer(GstElement* udpsrc) {
  g_autoptr(GSocket) socket = nullptr;
  int wanted = 0;
  int granted = 0;
  g_object_get(udpsrc, "used-socket", &socket, "buffer-size", &wanted, nullptr);
  if (!socket || !g_socket_get_option(socket, SOL_SOCKET, SO_RCVBUF, &granted, nullptr)) return;
  granted /= 2;  // Linux doubles the figure for its own bookkeeping.
  if (granted >= wanted) return;
  std::cerr << "The kernel limits the socket buffer to " << granted
            << " bytes, so packets may be lost.\n"
            << "To raise the limit: sudo sysctl -w net.core.rmem_max=" << wanted << '\n';
}

/// A muxer writes its headers even if it gets no frame, and that stub would stand in the way of the
/// next recording.
void write_nothing_without_a_frame(GstElement* muxer) {
  const auto has_frame = std::make_shared<std::atomic<bool>>(false);
  watch(muxer, GST_PAD_NAME(muxer->sinkpads->data), [has_frame](GstBuffer*) { *has_frame = true; });
  watch(muxer, "src", [has_frame](GstBuffer*& bytes) {
    if (!*has_frame) gst_clear_buffer(&bytes);
  });
}

/// At the encoder if there is one, because imagefreeze takes no notice of its source's end.
void end_stream(Pipeline& pipeline) {
  GstElement* encoder = pipeline.element("encoder");
  if (!encoder) return pipeline.send_end();
  const Owned<GstPad> pad(gst_element_get_static_pad(encoder, "sink"));
  gst_pad_send_event(pad.get(), gst_event_new_eos());
}

/// Not identity's eos-after, which lets a later frame through if a queue comes before it.
void limit_frames(GstElement* codec, gint64 frames) {
  const Owned<GstPad> pad(gst_element_get_static_pad(codec, "sink"));
  gst_pad_add_probe(
      pad.get(), GST_PAD_PROBE_TYPE_BUFFER,
      [](GstPad*, GstPadProbeInfo* info, gpointer left) {
        if (--*static_cast<gint64*>(left) >= 0) return GST_PAD_PROBE_OK;
        gst_buffer_unref(GST_PAD_PROBE_INFO_BUFFER(info));
        GST_PAD_PROBE_INFO_FLOW_RETURN(info) = GST_FLOW_EOS;
        return GST_PAD_PROBE_HANDLED;
      },
      new gint64(frames), [](gpointer left) { delete static_cast<gint64*>(left); });
}

GstPadProbeReturn fail_if_nothing_is_linked(GstPad* pad, GstPadProbeInfo* info, gpointer /*data*/) {
  GstElement* parser = GST_PAD_PARENT(pad);
  const auto is_unlinked = [](GstElement*, GstPad* any, gpointer) -> gboolean {
    return !gst_pad_is_linked(any);
  };
  if (GST_EVENT_TYPE(GST_PAD_PROBE_INFO_EVENT(info)) == GST_EVENT_EOS &&
      gst_element_foreach_src_pad(parser, is_unlinked, nullptr)) {
    GST_ELEMENT_FLOW_ERROR(parser, GST_FLOW_NOT_LINKED);
  }
  return GST_PAD_PROBE_OK;
}

/// parsebin may end a file whose streams nobody takes without any error, and the pipeline then
/// waits for ever.
void require_a_link(GstElement* parsebin) {
  const auto on_pad = [](GstElement* /*parsebin*/, GstPad* pad, gpointer /*data*/) {
    gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, fail_if_nothing_is_linked, nullptr,
                      nullptr);
  };
  g_signal_connect(parsebin, "pad-added", G_CALLBACK(+on_pad), nullptr);
}

void record(GstElement* depayloader, Recorder& recorder) {
  if (!depayloader) throw std::runtime_error("no element is named depayloader");
  const auto timestamp = std::make_shared<std::atomic<guint32>>(0);
  watch(depayloader, "sink", [timestamp](GstBuffer* packet) {
    guint32 field = 0;
    gst_buffer_extract(packet, 4, &field, sizeof field);
    *timestamp = GUINT32_FROM_BE(field);
  });
  watch(depayloader, "src", [timestamp, &recorder](GstBuffer* jpeg, const GstCaps* caps) {
    recorder.add_frame(jpeg, caps, *timestamp);
  });
}

void launch(const std::vector<std::string>& words, gint64 frames, const char* record_path) {
  std::optional<Recorder> recorder;
  Pipeline pipeline(words);
  Status status(pipeline);
  if (record_path) record(pipeline.element("depayloader"), recorder.emplace(record_path));
  if (GstElement* parsebin = pipeline.element("parser")) require_a_link(parsebin);
  if (frames > 0) limit_frames(status.codec(), frames);
  if (GstElement* muxer = pipeline.element("muxer")) write_nothing_without_a_frame(muxer);
  pipeline.set_state(GST_STATE_PLAYING);
  if (GstElement* udpsrc = pipeline.element("socket")) advise_on_socket_buffer(udpsrc);

  bool is_ending = false;
  play(pipeline, status, [&] {
    if (is_interrupted() && !std::exchange(is_ending, true)) end_stream(pipeline);
    if (recorder) recorder->write_due();
    return true;
  });
  if (recorder) recorder->finish();
  print_summary(status);
}

}  // namespace
}  // namespace gpujpeg::pipelines

int main(int argc, char** argv) {
  using namespace gpujpeg::pipelines;
  int first_word = 1;
  const auto take = [&](const char* flag) {
    const bool is_given = argc > first_word + 1 && g_str_equal(argv[first_word], flag);
    return is_given ? argv[(first_word += 2) - 1] : nullptr;
  };
  const char* frames = take("--frames");
  const char* record_path = take("--record");
  if (argc <= first_word || argv[first_word][0] == '-' || (frames && std::atoll(frames) <= 0)) {
    std::cout << usage;
    return argc == 2 && g_str_equal(argv[1], "--help") ? 0 : 2;
  }
  catch_first_interrupt();
  gst_init(nullptr, nullptr);
  return exit_status_of(argv[0], [&] {
    launch({argv + first_word, argv + argc}, frames ? std::atoll(frames) : 0, record_path);
  });
}
