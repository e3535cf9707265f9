// gpujpegdec.
#include <gst/video/gstvideodecoder.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "codec_element.hpp"
#include "coded_picture.hpp"
#include "damage.hpp"
#include "decoder_caps.hpp"
#include "decoder_slot.hpp"
#include "element_type.hpp"
#include "elements.hpp"
#include "framing.hpp"
#include "messages.hpp"
#include "pools.hpp"
#include "raw_video.hpp"

namespace gpujpeg::plugin {
namespace {

class DecoderElement final : public CodecElement {
 public:
  using Type = ElementType<DecoderElement, GstVideoDecoder, GstVideoDecoderClass>;

  explicit DecoderElement(GstVideoDecoder* base) noexcept
      : CodecElement(GST_ELEMENT_CAST(base), base->stream_lock, Direction::decode), base_(base) {
    // The picture's size is in its headers, so the caps need only name JPEG.
    gst_video_decoder_set_use_default_pad_acceptcaps(base, TRUE);
    GST_PAD_SET_ACCEPT_TEMPLATE(base->sinkpad);
  }

  static void init_class(GstVideoDecoderClass* klass) {
    GstElementClass* element_class = GST_ELEMENT_CLASS(klass);
    gst_element_class_set_static_metadata(element_class, "CUDA JPEG decoder",
                                          "Codec/Decoder/Video/Image/Hardware",
                                          "Decodes JPEG on the GPU", "The gst-gpujpeg authors");
    const Owned<GstCaps> jpeg(gst_caps_new_empty_simple("image/jpeg"));
    add_pad_template(element_class, GST_PAD_SINK, jpeg.get());
    add_pad_template(element_class, GST_PAD_SRC,
                     raw_caps(Direction::decode, built_with_cuda_memory()).get());
    install_properties(G_OBJECT_CLASS(klass));
    g_object_class_install_property(
        G_OBJECT_CLASS(klass), on_corrupt_property,
        g_param_spec_enum("on-corrupt", "On corrupt", "What to do with a damaged frame",
                          on_corrupt_type(), int(OnCorrupt::conceal),
                          property_flags(int{G_PARAM_READWRITE} | GST_PARAM_MUTABLE_PLAYING)));

    klass->open = Type::call<&DecoderElement::open>;
    klass->close = Type::call<&DecoderElement::close>;
    klass->start = Type::call<&DecoderElement::start>;
    klass->stop = Type::call<&DecoderElement::stop>;
    klass->sink_event = Type::call<&DecoderElement::sink_event>;
    klass->sink_query = Type::call<&DecoderElement::sink_query>;
    klass->src_query = Type::call<&DecoderElement::src_query>;
    klass->getcaps = Type::call<&DecoderElement::sink_caps>;
    klass->propose_allocation = Type::call<&DecoderElement::propose_allocation>;
    klass->decide_allocation = Type::call<&DecoderElement::decide_allocation>;
    klass->set_format = Type::call<&DecoderElement::set_format>;
    klass->negotiate = Type::call<&DecoderElement::negotiate>;
    klass->parse = Type::call<&DecoderElement::parse>;
    klass->handle_frame = Type::call<&DecoderElement::handle_frame>;
    klass->drain = Type::call<&DecoderElement::drain>;
    klass->finish = Type::call<&DecoderElement::finish>;
    klass->flush = Type::call<&DecoderElement::flush>;
  }

  void set_property(guint id, const GValue* value, GParamSpec* spec) {
    if (id != on_corrupt_property) return CodecElement::set_property(id, value, spec);
    on_corrupt_ = OnCorrupt(g_value_get_enum(value));
  }

  void get_property(guint id, GValue* value, GParamSpec* spec) const {
    if (id != on_corrupt_property) return CodecElement::get_property(id, value, spec);
    g_value_set_enum(value, int(on_corrupt_.load()));
  }

 private:
  static constexpr guint on_corrupt_property = first_own_property;

  /// From start() to stop(), under the stream lock.
  struct State {
    explicit State(GstVideoDecoder* base) : framing(base), damage(base) {}

    std::deque<DecoderSlot> slots;
    Framing framing;
    DamageReporter damage;
    Owned<GstVideoCodecState> input{};      ///< Null if upstream sends no caps.
    std::optional<PictureShape> picture{};  ///< That of the latest frame.
    std::optional<FrameLayout> output{};    ///< What was negotiated for it.
    Owned<GstBuffer> previous{};            ///< The last output, to conceal damage with.
    bool can_keep_previous = false;         ///< The pool would not run dry.
    bool steady = false;                    ///< The last two frames had one shape.
    bool gave_picture = false;              ///< At all.
    bool gave_picture_since_flush = false;
  };

  gboolean start() {
    gst_video_decoder_set_packetized(base_, FALSE);
    return start_run<PictureDecoder>(state_, base_);
  }

  gboolean stop() { return stop_run(state_); }

  gboolean sink_event(GstEvent* event) {
    make_way_for(event);
    if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) {
      const GstSegment* segment = nullptr;
      gst_event_parse_segment(event, &segment);
      const StreamLock lock(base_->stream_lock);
      state_->framing.follow_segment(*segment);
      queue().drain();  // That may have ended a frame.
    }
    return Type::parent()->sink_event(base_, event);
  }

  gboolean sink_query(GstQuery* query) {
    if (answer_sink_query(query)) return TRUE;
    if (GST_QUERY_TYPE(query) == GST_QUERY_DRAIN) {
      const StreamLock lock(base_->stream_lock);
      state_->previous.reset();
    }
    return Type::parent()->sink_query(base_, query);
  }

  gboolean src_query(GstQuery* query) {
    if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS) {
      GstCaps* filter = nullptr;
      gst_query_parse_caps(query, &filter);
      gst_query_set_caps_result(query, filter_caps(usable_raw_caps().get(), filter).get());
      return TRUE;
    }
    return answer_context_query(query) || Type::parent()->src_query(base_, query);
  }

  GstCaps* sink_caps(GstCaps* filter) {
    const Owned<GstCaps> raw(gst_pad_peer_query_caps(base_->srcpad, usable_raw_caps().get()));
    const Owned<GstCaps> jpeg(gst_pad_get_pad_template_caps(base_->sinkpad));
    // Refusing everything here would end the stream upstream, before negotiate() can say why.
    if (gst_caps_is_empty(raw.get())) return filter_caps(jpeg.get(), filter).release();
    return filter_caps(with_shapes_of(raw.get(), jpeg.get()).get(), filter).release();
  }

  gboolean propose_allocation(GstQuery* query) {
    propose_pinned_allocator(query, placement());
    return Type::parent()->propose_allocation(base_, query);
  }

  gboolean decide_allocation(GstQuery* query) {
    state_->can_keep_previous = has_spare_buffer(query);
    reserve_buffers(query, frames_held() + keeps_previous());
    if (wants_cuda_memory(query)) return decide_cuda_pool(query, placement());
    prefer_pinned_memory(query, placement());
    if (!Type::parent()->decide_allocation(base_, query)) return FALSE;
    enable_video_meta(query);
    return TRUE;
  }

  gboolean set_format(GstVideoCodecState* input) {
    state_->framing.follow_caps(input->caps);
    queue().drain();  // That may have ended a frame.
    state_->steady = false;
    state_->input.reset(gst_video_codec_state_ref(input));
    state_->output.reset();
    prepare_for_caps(input->info);
    return TRUE;
  }

  /// A guess, so that the first frame finds most of the set-up done. Caps may be wrong, and are
  /// not trusted with more memory than 8K takes.
  void prepare_for_caps(const GstVideoInfo& info) {
    if (std::min(info.width, info.height) < 1 || std::max(info.width, info.height) > 8192) return;
    const bool on_gpu = placement().device.backend() == Backend::cuda;
    prepare({.width = info.width,
             .height = info.height,
             .memory = on_gpu ? Memory::device : Memory::host});
  }

  void prepare(const Image& frames) {
    for (DecoderSlot& slot : state_->slots) slot.decoder.prepare(frames);
  }

  /// A gap can come before any picture. The base class then makes up a size, for downstream to
  /// preroll with.
  std::optional<PictureShape> picture_to_negotiate() const {
    if (state_->picture) return state_->picture;
    const Owned<GstVideoCodecState> made_up(gst_video_decoder_get_output_state(base_));
    if (!made_up) return std::nullopt;
    return PictureShape{.width = made_up->info.width, .height = made_up->info.height};
  }

  // Also called by the base class when downstream changes its mind.
  gboolean negotiate() {
    if (!state_) return FALSE;
    queue().drain();
    state_->output.reset();
    state_->previous.reset();  // A pool cannot be set up again while a buffer is out.
    // Frames in flight keep the caps that they were decoded for. The next one negotiates again.
    if (queue().is_delivering()) return Type::parent()->negotiate(base_);
    const std::optional<PictureShape> picture = picture_to_negotiate();
    if (!picture) return FALSE;

    // This takes rate and aspect from the input. Format and colours are settled below.
    const Owned<GstVideoCodecState> output(gst_video_decoder_set_output_state(
        base_, GST_VIDEO_FORMAT_I420, picture->width, picture->height, state_->input.get()));
    if (!output) return FALSE;
    const Owned<GstCaps> decodable = decodable_caps(usable_raw_caps().get(), output->info);
    const Owned<GstCaps> downstream(gst_pad_peer_query_caps(base_->srcpad, nullptr));
    output->caps =
        choose_output_caps(*picture, output->info, decodable.get(), downstream.get()).release();
    if (!output->caps) {
      post_refused_caps(element(), decodable.get());
      return FALSE;
    }

    // Read back from the caps, the samples are made to mean what downstream will take them for.
    if (!gst_video_info_from_caps(&output->info, output->caps)) return FALSE;
    std::optional<Image> frames = describe_frames(output->info);
    if (!frames || !Type::parent()->negotiate(base_)) return FALSE;
    if (names_cuda_memory(output->caps)) frames->memory = Memory::device;
    prepare(*frames);
    state_->output = {output->info, *frames};
    return TRUE;
  }

  GstFlowReturn parse(GstVideoCodecFrame* /*frame*/, GstAdapter* input, gboolean at_end) {
    return state_->framing.parse(input, at_end);
  }

  GstFlowReturn drain() {
    const GstFlowReturn flow = state_->framing.end_frame();
    return first_failure(flow, queue().finish());
  }

  GstFlowReturn finish() {
    const GstFlowReturn flow = drain();
    if (flow != GST_FLOW_OK || state_->gave_picture) return flow;
    const std::optional<std::string> cause = why_no_picture();
    return cause ? state_->damage.fail("The stream ended without a picture", *cause) : flow;
  }

  /// None if nothing is wrong: a live source may be stopped before its first frame.
  std::optional<std::string> why_no_picture() const {
    if (const std::optional<Error>& loss = state_->damage.last_loss()) return loss->message;
    if (const std::size_t bytes = state_->framing.skipped_bytes(); bytes > 0) {
      return "this is not a JPEG: its " + std::to_string(bytes) + " bytes hold no SOI marker";
    }
    gint64 size = -1;
    gst_pad_peer_query_duration(base_->sinkpad, GST_FORMAT_BYTES, &size);
    if (size == 0) return "it is empty";
    return std::nullopt;
  }

  gboolean flush() {
    queue().drain();
    state_->framing.flush();
    state_->previous.reset();
    state_->gave_picture_since_flush = false;
    return TRUE;
  }

  bool keeps_previous() const {
    return state_->can_keep_previous && on_corrupt_ == OnCorrupt::conceal;
  }

  /// Whether even the frame's end is overdue, so that the base class would drop it after the work.
  bool is_late(GstVideoCodecFrame* frame) const {
    // The base class takes a stream of which nothing came out for a broken one.
    if (!state_->gave_picture_since_flush) return false;
    const GstClockTimeDiff duration =
        GST_CLOCK_TIME_IS_VALID(frame->duration) ? frame->duration : 0;
    if (gst_video_decoder_get_max_decode_time(base_, frame) >= -duration) return false;
    gboolean qos = FALSE;
    g_object_get(base_, "qos", &qos, nullptr);
    return qos;
  }

  Result<CodedPicture> read_headers(const MappedBytes& jpeg, PictureDecoder& decoder) {
    const std::optional<PictureShape>& last = state_->picture;
    Result<CodedPicture> picture = read_picture(
        jpeg.bytes(), state_->input ? &state_->input->info : nullptr, last && last->is_woven());
    if (!picture) return picture;
    // A sudden change may be a flipped bit, and new caps for that could end the stream.
    const bool same = last == picture->shape;
    if (std::exchange(state_->steady, same) && !same) {
      if (const Status sound = decoder.check(*picture); !sound) return sound.error();
    }
    return picture;
  }

  GstFlowReturn allocate_output(GstVideoCodecFrame* frame, const PictureShape& shape) {
    if (!state_->output || state_->picture != shape) {
      queue().drain();
      state_->picture = shape;
      if (!gst_video_decoder_negotiate(base_)) return negotiation_failure(base_->srcpad);
    }
    // A pool that has run dry may be waiting for the very frames that are in flight.
    GstBufferPoolAcquireParams params{};
    if (!queue().is_empty()) params.flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT;
    const GstFlowReturn flow =
        gst_video_decoder_allocate_output_frame_with_params(base_, frame, &params);
    if (flow == GST_FLOW_EOS && params.flags == GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT) {
      queue().drain();
      return allocate_output(frame, shape);
    }
    return state_->output ? flow : negotiation_failure(base_->srcpad);
  }

  /// Gives the slot all that it needs to decode its frame. An error, or else how the allocation of
  /// the output went.
  Result<GstFlowReturn> brief(DecoderSlot& slot) {
    const Result<CodedPicture> picture =
        read_headers(slot.jpeg.emplace(slot.frame->input_buffer), slot.decoder);
    if (!picture) return picture.error();
    slot.picture = *picture;
    const GstFlowReturn flow = allocate_output(slot.frame.get(), picture->shape);
    if (flow == GST_FLOW_OK) slot.layout = *state_->output;
    return flow;
  }

  // A frame that gives no picture waits its turn too, since it carries events and a timestamp.
  GstFlowReturn handle_frame(GstVideoCodecFrame* frame) {
    if (is_late(frame)) {
      const GstFlowReturn earlier = queue().finish();
      update_stats([](Stats& stats) { ++stats.late; });
      return first_failure(earlier, gst_video_decoder_drop_frame(base_, frame));
    }
    const std::size_t index = queue().free_slot();
    state_->slots[index].frame.reset(frame);
    const Result<GstFlowReturn> briefed = brief(state_->slots[index]);
    if (briefed && *briefed == GST_FLOW_OK) return queue().submit();
    const GstFlowReturn earlier = withdraw(index);
    return first_failure(earlier, briefed ? *briefed : report_lost(briefed.error()));
  }

  void process(std::size_t index) override {
    state_->slots[index].decode(placement().cuda.get(), stream_choice());
  }

  // Damage is concealed here, because only now is the previous picture known.
  GstFlowReturn deliver(std::size_t index) override {
    DecoderSlot& slot = state_->slots[index];
    if (!slot.status && is_damage(slot.status.error()) && on_corrupt_ == OnCorrupt::conceal) {
      slot.conceal(placement().cuda.get(), state_->previous.get());
    }
    if (!slot.status) {
      abandon(index);
      return report_lost(slot.status.error());
    }

    update_stats([&](Stats& stats) { slot.count(stats, placement().device.backend()); });
    slot.flag_output();
    state_->damage.report_output(slot.concealed);
    return push(slot.take_frame());
  }

  // Not dropped, which would post a QoS message for each damaged frame.
  void abandon(std::size_t index) override {
    Owned<GstVideoCodecFrame> frame = state_->slots[index].take_frame();
    if (frame) gst_video_decoder_release_frame(base_, frame.release());
  }

  GstFlowReturn report_lost(const Error& error) {
    update_stats([](Stats& stats) { ++stats.dropped; });
    return state_->damage.report_lost(error, on_corrupt_);
  }

  GstFlowReturn push(Owned<GstVideoCodecFrame> frame) {
    state_->gave_picture = state_->gave_picture_since_flush = true;
    state_->previous.reset();
    // Held through its frame for now: of a shared buffer, the base class would push a copy that
    // belongs to no pool.
    const Owned<GstVideoCodecFrame> kept(keeps_previous() ? gst_video_codec_frame_ref(frame.get())
                                                          : nullptr);
    const GstFlowReturn flow = gst_video_decoder_finish_frame(base_, frame.release());
    if (kept && state_->output) state_->previous.reset(gst_buffer_ref(kept->output_buffer));
    return flow;
  }

  GstVideoDecoder* base_;
  std::atomic<OnCorrupt> on_corrupt_ = OnCorrupt::conceal;
  std::unique_ptr<State> state_;
};

}  // namespace

GType decoder_element_type() {
  static const GType type = DecoderElement::Type::define(GST_TYPE_VIDEO_DECODER, "GstGpuJpegDec");
  return type;
}

}  // namespace gpujpeg::plugin
