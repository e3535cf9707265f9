#include "harness.hpp"

#include <algorithm>
#include <utility>

#include "target.hpp"

namespace gpujpeg::element_tests {
namespace {

/// Reached only if a pipeline hangs.
constexpr GstClockTime patience = 60 * GST_SECOND;

std::string text_of(GstMessage* message) {
  GError* error = nullptr;
  if (message->type == GST_MESSAGE_ERROR) gst_message_parse_error(message, &error, nullptr);
  if (message->type == GST_MESSAGE_WARNING) gst_message_parse_warning(message, &error, nullptr);
  std::string text = error ? error->message : "";
  g_clear_error(&error);
  return text;
}

std::string joined(const Strings& texts) {
  std::string all;
  for (const std::string& text : texts) all += " [" + text + "]";
  return all;
}

Owned<GstPad> pad_of(GstElement* element, const char* name) {
  return Owned<GstPad>(gst_element_get_static_pad(element, name));
}

}  // namespace

Launched::Launched(const std::string& line) {
  GError* error = nullptr;
  GstElement* root = gst_parse_launch(line.c_str(), &error);
  const std::string problem = error ? error->message : "";
  g_clear_error(&error);
  require(problem.empty(), line + ": " + problem);
  root_.reset(GST_ELEMENT(gst_object_ref_sink(root)), gst_object_unref);

  bus_.reset(GST_IS_PIPELINE(root) ? gst_element_get_bus(root) : gst_bus_new(), gst_object_unref);
  if (!GST_IS_PIPELINE(root)) gst_element_set_bus(root, bus());
  const auto record = [](GstBus* /*bus*/, GstMessage* message, gpointer data) {
    auto& self = *static_cast<Launched*>(data);
    const std::lock_guard lock(self.mutex_);
    self.messages_.push_back({message->type, GST_MESSAGE_SRC_NAME(message), text_of(message)});
    return GST_BUS_PASS;
  };
  gst_bus_set_sync_handler(bus(), record, this, nullptr);
  if (GstContext* context = common_context()) gst_element_set_context(root, context);
}

Launched::~Launched() {
  change_state(GST_STATE_NULL);
  gst_bus_set_sync_handler(bus(), nullptr, nullptr, nullptr);
  gst_bus_set_flushing(bus(), TRUE);
}

GstElement* Launched::element(const std::string& name) const {
  if (name.empty()) return root_.get();
  GstElement* child = gst_bin_get_by_name(GST_BIN(root_.get()), name.c_str());
  require(child != nullptr, "finding " + name);
  gst_object_unref(child);  // The bin keeps it.
  return child;
}

void Launched::set(const char* property, const std::string& value) const {
  gst_util_set_object_arg(G_OBJECT(element()), property, value.c_str());
}

Owned<GstStructure> Launched::stats(const std::string& name) const {
  GstStructure* structure = nullptr;
  g_object_get(element(name), "stats", &structure, nullptr);
  return Owned<GstStructure>(structure);
}

bool Launched::change_state(GstState state) const {
  return gst_element_set_state(element(), state) != GST_STATE_CHANGE_FAILURE &&
         gst_element_get_state(element(), nullptr, nullptr, patience) == GST_STATE_CHANGE_SUCCESS;
}

Strings Launched::texts(GstMessageType type, const std::string& source) const {
  const std::lock_guard lock(mutex_);
  Strings found;
  for (const Message& message : messages_) {
    if (message.type == type && (source.empty() || message.source == source))
      found.push_back(message.text);
  }
  return found;
}

Harness::Harness(const std::string& line, const std::string& input_caps,
                 const std::string& output_caps, GstContext* context)
    : Launched(line), harness_(nullptr, gst_harness_teardown) {
  if (context) gst_element_set_context(element(), context);
  // GstHarness would abort on an element that does not start.
  const bool started = change_state(GST_STATE_PAUSED);
  require(started, "starting " + line + joined(errors()));
  harness_.reset(gst_harness_new_with_element(element(), "sink", "src"));
  if (!output_caps.empty()) gst_harness_set_sink_caps_str(raw(), output_caps.c_str());
  set_input_caps(input_caps);
}

void Harness::set_input_caps(const std::string& caps) {
  gst_harness_set_src_caps_str(raw(), caps.c_str());
}

void Harness::set_output_caps(const std::string& caps) {
  gst_harness_set_sink_caps_str(raw(), caps.c_str());
  gst_harness_push_upstream_event(raw(), gst_event_new_reconfigure());
}

void Harness::change_output_caps_late(const std::string& caps) {
  on_allocation_query([this, caps, done = false](GstQuery* /*query*/) mutable {
    if (!std::exchange(done, true)) set_output_caps(caps);
  });
}

void Harness::on_allocation_query(std::function<void(GstQuery*)> answer) {
  answer_allocation_ = std::move(answer);
  const auto probe = [](GstPad* /*pad*/, GstPadProbeInfo* info, gpointer self) {
    GstQuery* query = gst_pad_probe_info_get_query(info);
    if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) return GST_PAD_PROBE_OK;
    static_cast<Harness*>(self)->answer_allocation_(query);
    return GST_PAD_PROBE_HANDLED;
  };
  gst_pad_add_probe(raw()->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, probe, this, nullptr);
}

GstFlowReturn Harness::push(Owned<GstBuffer> buffer) {
  return gst_harness_push(raw(), buffer.release());
}

bool Harness::push_event(GstEvent* event) { return gst_harness_push_event(raw(), event); }

void Harness::flush() {
  require(push_event(gst_event_new_flush_start()), "starting a flush");
  end_flush();
}

void Harness::end_flush() {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  require(push_event(gst_event_new_flush_stop(TRUE)) && push_event(gst_event_new_segment(&segment)),
          "flushing");
}

Owned<GstBuffer> Harness::pull() { return Owned<GstBuffer>(gst_harness_try_pull(raw())); }

Owned<GstBuffer> Harness::wait_for_output() {
  Owned<GstBuffer> output(gst_harness_pull(raw()));  // Gives up after a minute.
  require(output != nullptr, "waiting for a frame" + joined(errors()));
  return output;
}

Owned<GstBuffer> Harness::process(Owned<GstBuffer> buffer) {
  const GstFlowReturn flow = push(std::move(buffer));
  Owned<GstBuffer> result = pull();
  require(flow == GST_FLOW_OK && result, std::string("getting a frame; the flow is ") +
                                             gst_flow_get_name(flow) + joined(errors()) +
                                             joined(warnings()));
  return result;
}

Picture Harness::decode(const Bytes& jpeg) {
  const Owned<GstBuffer> frame = process(to_buffer(jpeg));
  return read_picture(frame.get(), output_caps().get());
}

std::vector<Picture> Harness::decode_stream(const Bytes& stream, std::size_t chunk_bytes) {
  std::vector<Picture> pictures;
  // Read as they pass, since each may have caps of its own.
  const auto read = [](GstPad* pad, GstPadProbeInfo* info, gpointer all) {
    const Owned<GstCaps> caps(gst_pad_get_current_caps(pad));
    static_cast<std::vector<Picture>*>(all)->push_back(
        read_picture(gst_pad_probe_info_get_buffer(info), caps.get()));
    return GST_PAD_PROBE_DROP;
  };
  const gulong probe =
      gst_pad_add_probe(raw()->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, read, &pictures, nullptr);
  bool flowing = true;
  for (std::size_t at = 0; flowing && at < stream.size(); at += chunk_bytes) {
    const std::size_t size = std::min(chunk_bytes, stream.size() - at);
    flowing = push(Owned<GstBuffer>(gst_buffer_new_memdup(&stream[at], size))) == GST_FLOW_OK;
  }
  push_event(gst_event_new_eos());
  gst_pad_remove_probe(raw()->sinkpad, probe);
  require(errors().empty() && flowing, "decoding a stream" + joined(errors()));
  return pictures;
}

Owned<GstCaps> Harness::output_caps() const {
  Owned<GstCaps> caps(gst_pad_get_current_caps(raw()->sinkpad));
  require(caps != nullptr, "having output caps");
  return caps;
}

std::string Harness::output(const char* field) const {
  return field_of(gst_caps_get_structure(output_caps().get(), 0), field);
}

Owned<GstCaps> Harness::query_caps(const char* pad_name) const {
  return Owned<GstCaps>(gst_pad_query_caps(pad_of(element(), pad_name).get(), nullptr));
}

Owned<GstQuery> Harness::query_allocation(const std::string& caps) const {
  Owned<GstQuery> query(gst_query_new_allocation(parse_caps(caps).get(), TRUE));
  require(gst_pad_peer_query(raw()->srcpad, query.get()), "the allocation query");
  return query;
}

Pipeline::Pipeline(const std::string& line)
    : Launched(line.find("name=sink") == std::string::npos ? line + " ! " + sink : line) {}

void Pipeline::play() const {
  const bool reached_eos = reaches_eos();
  require(reached_eos, "playing to the end" + joined(errors()) + joined(warnings()));
}

bool Pipeline::reaches_eos() const {
  gst_element_set_state(element(), GST_STATE_PLAYING);
  GstMessage* end = gst_bus_timed_pop_filtered(bus(), patience,
                                               GstMessageType(GST_MESSAGE_EOS | GST_MESSAGE_ERROR));
  const bool reached_eos = end && end->type == GST_MESSAGE_EOS;
  gst_clear_message(&end);
  return reached_eos;
}

void Pipeline::seek(double rate, GstClockTime start, GstClockTime stop) const {
  require(change_state(GST_STATE_PAUSED) &&
              gst_element_seek(element(), rate, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                               GST_SEEK_TYPE_SET, gint64(start), GST_SEEK_TYPE_SET, gint64(stop)),
          "seeking");
}

void Pipeline::drain(const std::function<void(GstSample*)>& visit) const {
  while (true) {
    GstSample* sample = nullptr;
    g_signal_emit_by_name(element("sink"), "try-pull-sample", GstClockTime{0}, &sample);
    if (!sample) return;
    const Owned<GstMiniObject> owner(GST_MINI_OBJECT_CAST(sample));
    visit(sample);
  }
}

std::vector<Picture> Pipeline::pictures() const {
  std::vector<Picture> all;
  drain([&](GstSample* sample) {
    all.push_back(read_picture(gst_sample_get_buffer(sample), gst_sample_get_caps(sample)));
  });
  return all;
}

std::vector<Bytes> Pipeline::buffers() const {
  std::vector<Bytes> all;
  drain([&](GstSample* sample) { all.push_back(bytes_of(gst_sample_get_buffer(sample))); });
  return all;
}

std::vector<GstClockTime> Pipeline::times() const {
  std::vector<GstClockTime> all;
  drain([&](GstSample* sample) { all.push_back(gst_sample_get_buffer(sample)->pts); });
  return all;
}

Owned<GstCaps> Pipeline::caps_at(const std::string& name, const char* pad_name) const {
  Owned<GstCaps> caps(gst_pad_get_current_caps(pad_of(element(name), pad_name).get()));
  require(caps != nullptr, "having caps at " + name);
  return caps;
}

std::string test_video(int frames, const std::string& fields) {
  return "videotestsrc pattern=smpte75 horizontal-speed=3 num-buffers=" + std::to_string(frames) +
         " ! video/x-raw, width=64, height=48, framerate=10/1" + fields + " ! ";
}

std::vector<Picture> pictures_from(const std::string& line) {
  const Pipeline pipeline(line);
  pipeline.play();
  require(pipeline.warnings().empty(), "playing quietly" + joined(pipeline.warnings()));
  return pipeline.pictures();
}

std::string field_of(const GstStructure* structure, const char* field) {
  const GValue* value = gst_structure_get_value(structure, field);
  if (!value) return "";
  if (G_VALUE_HOLDS_STRING(value)) return g_value_get_string(value);
  return Owned<gchar>(gst_value_serialize(value)).get();
}

guint64 number_in(const Owned<GstStructure>& stats, const char* field) {
  guint64 number = 0;
  require(gst_structure_get_uint64(stats.get(), field, &number), std::string("reading ") + field);
  return number;
}

bool has_cuda_feature(const Owned<GstCaps>& caps) {
  return gst_caps_can_intersect(caps.get(), parse_caps("video/x-raw(memory:CUDAMemory)").get());
}

bool element_exists(const char* name) {
  return gst_registry_check_feature_version(gst_registry_get(), name, 0, 0, 0);
}

Owned<GstBufferPool> pool_in(GstQuery* query) {
  GstBufferPool* pool = nullptr;
  if (gst_query_get_n_allocation_pools(query) > 0) {
    gst_query_parse_nth_allocation_pool(query, 0, &pool, nullptr, nullptr, nullptr);
  }
  return Owned<GstBufferPool>(pool);
}

Owned<GstAllocator> allocator_in(GstQuery* query) {
  GstAllocator* allocator = nullptr;
  if (gst_query_get_n_allocation_params(query) > 0) {
    gst_query_parse_nth_allocation_param(query, 0, &allocator, nullptr);
  }
  return Owned<GstAllocator>(allocator);
}

Owned<GstBuffer> acquire(GstBufferPool* pool) {
  GstBuffer* buffer = nullptr;
  require(pool && gst_buffer_pool_set_active(pool, TRUE) &&
              gst_buffer_pool_acquire_buffer(pool, &buffer, nullptr) == GST_FLOW_OK,
          "taking a buffer from a pool");
  return Owned<GstBuffer>(buffer);
}

}  // namespace gpujpeg::element_tests
