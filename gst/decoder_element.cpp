// gpujpegdec.
#include <gst/video/gstvideodecoder.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "codec_element.hpp"
#include "decoder_caps.hpp"
#include "element_type.hpp"
#include "elements.hpp"
#include "gpujpeg/decoder.hpp"
#include "mapped_frame.hpp"
#include "messages.hpp"
#include "pools.hpp"
#include "raw_video.hpp"

namespace gpujpeg::plugin {
namespace {

bool needs_same_caps(const JpegInfo& a, const JpegInfo& b) {
  return a.width == b.width && a.height == b.height && a.format == b.format && a.color == b.color;
}

/// Whether the fault lies in this one JPEG, so that the next may well decode.
bool concerns_one_frame(ErrorKind kind) {
  return kind == ErrorKind::corrupt || kind == ErrorKind::truncated ||
         kind == ErrorKind::unsupported || kind == ErrorKind::over_limit;
}

class DecoderElement : public CodecElement {
 public:
  using Type = ElementType<DecoderElement, GstVideoDecoder, GstVideoDecoderClass>;
  using CodecElement::get_property;
  using CodecElement::set_property;

  explicit DecoderElement(GstVideoDecoder* base) noexcept
      : CodecElement(GST_ELEMENT_CAST(base)), base_(base) {
    gst_video_decoder_set_packetized(base, TRUE);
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
    add_pad_template(element_class, GST_PAD_SRC, raw_caps(built_with_cuda_memory()).get());
    install_properties(G_OBJECT_CLASS(klass));

    klass->open = Type::call<&DecoderElement::open>;
    klass->close = Type::call<&DecoderElement::close>;
    klass->start = Type::call<&DecoderElement::start>;
    klass->stop = Type::call<&DecoderElement::stop>;
    klass->sink_query = Type::call<&DecoderElement::sink_query>;
    klass->src_query = Type::call<&DecoderElement::src_query>;
    klass->getcaps = Type::call<&DecoderElement::sink_caps>;
    klass->propose_allocation = Type::call<&DecoderElement::propose_allocation>;
    klass->decide_allocation = Type::call<&DecoderElement::decide_allocation>;
    klass->set_format = Type::call<&DecoderElement::set_format>;
    klass->negotiate = Type::call<&DecoderElement::negotiate>;
    klass->handle_frame = Type::call<&DecoderElement::handle_frame>;
  }

 private:
  /// From start() to stop(), under the stream lock.
  struct State {
    Decoder decoder;
    Owned<GstVideoCodecState> input{};    ///< Null if upstream sends no caps.
    std::optional<JpegInfo> picture{};    ///< The latest headers.
    std::optional<FrameLayout> output{};  ///< What was negotiated for them.
    bool pushing = false;                 ///< A decoded frame is on its way out.
  };

  gboolean start() {
    state_ = start_run<Decoder, State>();
    return state_ != nullptr;
  }

  gboolean stop() {
    state_.reset();
    return TRUE;
  }

  gboolean sink_query(GstQuery* query) {
    return answer_context_query(query) || Type::parent()->sink_query(base_, query);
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
    if (wants_cuda_memory(query)) return decide_cuda_pool(query, placement());
    prefer_pinned_memory(query, placement());
    if (!Type::parent()->decide_allocation(base_, query)) return FALSE;
    enable_video_meta(query);
    return TRUE;
  }

  gboolean set_format(GstVideoCodecState* input) {
    state_->input.reset(gst_video_codec_state_ref(input));
    state_->output.reset();
    return TRUE;
  }

  /// A gap can come before any picture. The base class then makes up a size, for downstream to
  /// preroll with.
  std::optional<JpegInfo> picture_to_negotiate() const {
    if (state_->picture) return state_->picture;
    const Owned<GstVideoCodecState> made_up(gst_video_decoder_get_output_state(base_));
    if (!made_up) return std::nullopt;
    return JpegInfo{.width = made_up->info.width, .height = made_up->info.height};
  }

  // Also called by the base class when downstream changes its mind.
  gboolean negotiate() {
    if (!state_) return FALSE;
    state_->output.reset();
    // A finished frame keeps the caps that it was decoded for. The next one negotiates again.
    if (state_->pushing) return Type::parent()->negotiate(base_);
    const std::optional<JpegInfo> picture = picture_to_negotiate();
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
    const std::optional<Image> frames = describe_frames(output->info);
    if (!frames || !Type::parent()->negotiate(base_)) return FALSE;
    state_->output = {output->info, *frames};
    return TRUE;
  }

  GstFlowReturn allocate_output(GstVideoCodecFrame* frame, const JpegInfo& picture) {
    if (!state_->output || !state_->picture || !needs_same_caps(*state_->picture, picture)) {
      state_->picture = picture;
      if (!gst_video_decoder_negotiate(base_)) return negotiation_failure(base_->srcpad);
    }
    const GstFlowReturn flow = gst_video_decoder_allocate_output_frame(base_, frame);
    return state_->output ? flow : negotiation_failure(base_->srcpad);
  }

  Status decode(std::span<const std::uint8_t> jpeg, GstBuffer* raw) {
    const auto start_time = Stats::Clock::now();
    const MappedFrame frame(raw, *state_->output, GST_MAP_WRITE, placement().cuda.get());
    const Result<Image> image = frame.image();
    if (!image) return image.error();
    Status decoded = state_->decoder.decode(jpeg, *image, frame.stream());
    if (decoded) count_frame(jpeg.size(), start_time);
    return decoded;
  }

  /// The flow after a frame is lost: an error only if the device or `max-errors` says so.
  GstFlowReturn report_lost_frame(const Error& error) {
    if (!concerns_one_frame(error.kind)) {
      return post_error(element(), "Could not decode a frame", error);
    }
    const std::string text = "Dropped a frame: " + error.message;
    GstFlowReturn flow = GST_FLOW_OK;
    GST_VIDEO_DECODER_ERROR(base_, 1, STREAM, DECODE, ("%s", text.c_str()), (nullptr), flow);
    if (flow == GST_FLOW_OK) {
      GST_ELEMENT_WARNING(element(), STREAM, DECODE, ("%s", text.c_str()), (nullptr));
    }
    return flow;
  }

  /// An error, or else how the allocation of the frame's output went.
  Result<GstFlowReturn> fill_output(GstVideoCodecFrame* frame) {
    const MappedBytes jpeg(frame->input_buffer);
    const Result<JpegInfo> picture = probe(jpeg.bytes());
    if (!picture) return picture.error();
    const GstFlowReturn flow = allocate_output(frame, *picture);
    if (flow != GST_FLOW_OK) return flow;
    const Status decoded = decode(jpeg.bytes(), frame->output_buffer);
    if (!decoded) return decoded.error();
    return GST_FLOW_OK;
  }

  GstFlowReturn handle_frame(GstVideoCodecFrame* given) {
    Owned<GstVideoCodecFrame> frame(given);
    const Result<GstFlowReturn> filled = fill_output(frame.get());
    if (!filled) {
      gst_video_decoder_drop_frame(base_, frame.release());
      return report_lost_frame(filled.error());
    }
    if (*filled != GST_FLOW_OK) {
      gst_video_decoder_release_frame(base_, frame.release());
      return *filled;
    }
    state_->pushing = true;
    const GstFlowReturn pushed = gst_video_decoder_finish_frame(base_, frame.release());
    state_->pushing = false;
    return pushed;
  }

  GstVideoDecoder* base_;
  std::unique_ptr<State> state_;
};

}  // namespace

GType decoder_element_type() {
  static const GType type = DecoderElement::Type::define(GST_TYPE_VIDEO_DECODER, "GstGpuJpegDec");
  return type;
}

}  // namespace gpujpeg::plugin
