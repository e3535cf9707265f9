// Both elements on memory:CUDAMemory: contexts, pools, streams and GStreamer's CUDA elements.
#include <gmock/gmock.h>

#include <future>
#include <optional>

#include "support/cuda_context.hpp"
#include "support/harness.hpp"
#include "support/jpeg.hpp"
#include "support/target.hpp"

namespace gpujpeg::element_tests {
namespace {

using testing::IsEmpty;
using testing::SizeIs;
using enum PixelFormat;

constexpr PixelFormat cuda_formats[] = {i420, yv12, nv12, nv21, y42b, yuy2, uyvy, y444,
                                        rgb,  bgr,  rgbx, bgrx, rgba, bgra, argb, abgr};
constexpr const char* cuda_caps = "video/x-raw(memory:CUDAMemory)";

Owned<GstBuffer> another_ref(const Owned<GstBuffer>& buffer) {
  return Owned<GstBuffer>(gst_buffer_ref(buffer.get()));
}

class WithCuda : public ElementTest {
 protected:
  void SetUp() override {
    if (target() == Target::cpu) GTEST_SKIP() << "Needs the cuda backend";
    ElementTest::SetUp();
  }
};

/// The application has a context, and gives it to the element.
class CudaMemory : public WithCuda {
 protected:
  TestContext& ours() { return context_ ? *context_ : context_.emplace(); }
  Harness new_encoder() { return {enc(), picture.caps("", in_cuda_memory), "", ours().offer()}; }
  Harness new_decoder() { return {dec(), "image/jpeg", cuda_caps, ours().offer()}; }

  static void offer_pool(Harness& decoder, GstBufferPool* pool) {
    decoder.on_allocation_query([pool](GstQuery* query) {
      gst_query_add_allocation_pool(query, pool, 0, 0, 0);
      gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
    });
  }

  /// The frame is pushed while its stream has yet to write it.
  void expect_encoder_waits_for_slow(TestContext& producer) {
    Harness encoder = new_encoder();
    const Owned<GstBuffer> source = producer.upload(picture);
    const Owned<GstBuffer> frame = producer.upload(noise(i420, 2));
    // First-use allocations wait for the whole GPU, which would hide a race.
    encoder.process(another_ref(frame));
    producer.copy_slowly(source.get(), frame.get(), frame.get());
    EXPECT_EQ(bytes_of(encoder.process(another_ref(frame)).get()), jpeg);
    producer.wait_for_stream_of(frame.get());
  }

  const Picture picture = noise(i420);
  const Bytes jpeg = encoded(picture);

 private:
  std::optional<TestContext> context_;
};

TEST_F(CudaMemory, EncoderReadsEveryFormatWithoutADownload) {
  Harness encoder = new_encoder();
  for (const PixelFormat format : cuda_formats) {
    SCOPED_TRACE(name_of(format));
    const Picture input = noise(format);
    const Owned<GstBuffer> frame = ours().upload(input);
    encoder.set_input_caps(input.caps("", in_cuda_memory));
    const FormatInfo& info = format_info(format);
    EXPECT_EQ(bytes_of(encoder.process(another_ref(frame)).get()),
              encoded(input, {.sampling = info.is_rgb ? Sampling::yuv420 : info.sampling}));
    EXPECT_TRUE(has_flag(frame.get(), need_download));
  }
}

TEST_F(CudaMemory, DecoderWritesEveryFormatWithoutAnUploadAndLeavesItComplete) {
  Harness decoder = new_decoder();
  for (const PixelFormat format : cuda_formats) {
    SCOPED_TRACE(name_of(format));
    decoder.set_output_caps(cuda_caps + (", format=" + name_of(format)));
    const Owned<GstBuffer> frame = decoder.process(to_buffer(jpeg));
    EXPECT_EQ(context_of(frame.get()), ours().get());
    EXPECT_EQ(stream_of(frame.get()) != nullptr, memory_has_streams());
    EXPECT_TRUE(has_flag(frame.get(), need_download));
    EXPECT_FALSE(has_flag(frame.get(), need_upload));
    EXPECT_FALSE(has_flag(frame.get(), need_sync));
    EXPECT_EQ(read_picture(frame.get(), decoder.output_caps().get()), decoded(jpeg, format));
  }
}

TEST_F(CudaMemory, EncoderReadsP010AndCropsInPlace) {
  const Picture input = noise(p010);
  Harness encoder(enc(), input.caps("", in_cuda_memory), "", ours().offer());
  EXPECT_EQ(bytes_of(encoder.process(ours().upload(input)).get()), encoded(input));

  Harness on_host(enc(), input.caps());
  EXPECT_EQ(bytes_of(encoder.process(cropped(ours().upload(input), 4, 2, 17, 9)).get()),
            bytes_of(on_host.process(cropped(to_buffer(input), 4, 2, 17, 9)).get()));
}

TEST_F(CudaMemory, EncoderReadsFieldsInPlace) {
  for (const Picture& input : {noise(i420), noise(nv12), noise(nv12, 1, 38, 24), noise(uyvy)}) {
    Harness encoder(enc() + "fields=on subsampling=420",
                    input.caps("", in_cuda_memory) + ", interlace-mode=interleaved", "",
                    ours().offer());
    const Owned<GstBuffer> frame = ours().upload(input);
    EXPECT_EQ(bytes_of(encoder.process(another_ref(frame)).get()), encoded_fields(input, false));
    EXPECT_TRUE(has_flag(frame.get(), need_download));
  }
}

TEST_F(CudaMemory, DecoderWeavesAndConcealsInPlace) {
  const Bytes good = banded_jpeg(1);
  const Bytes next = banded_jpeg(2);
  const Picture before = decoded(good, i420);
  const Picture mended = with_rows(decoded(next, i420), before, 32, 16);
  for (const int height : {96, 92}) {
    Harness decoder = new_decoder();
    decoder.set_input_caps("image/jpeg, width=32, height=" + std::to_string(height));
    EXPECT_EQ(decoder.decode(joined({good, good})), woven(before, before, height));
    EXPECT_EQ(decoder.decode(joined({good, head(next, end_of_band(next, 1) + 2)})),
              woven(before, mended, height));
  }
}

TEST_F(CudaMemory, GreyLeavesAsI420BecauseThePoolHasNoGray8) {
  const Bytes grey = encoded(noise(gray8), {.sampling = Sampling::gray});
  Harness decoder = new_decoder();
  EXPECT_EQ(decoder.decode(grey), decoded(grey, i420));

  decoder.set_output_caps(cuda_caps + std::string(", format=GRAY8"));
  EXPECT_EQ(decoder.push(to_buffer(grey)), GST_FLOW_NOT_NEGOTIATED);

  const Harness encoder = new_encoder();
  const Owned<GstQuery> query(
      gst_query_new_allocation(parse_caps(noise(gray8).caps("", in_cuda_memory)).get(), TRUE));
  EXPECT_FALSE(gst_pad_peer_query(encoder.raw()->srcpad, query.get()));
}

TEST_F(CudaMemory, DecoderMovesBetweenMemoriesWhenDownstreamDoes) {
  Harness decoder = new_decoder();
  for (const auto& [caps, on_gpu] : {std::pair{"video/x-raw; video/x-raw(memory:CUDAMemory)", true},
                                     {"video/x-raw(ANY)", false},
                                     {cuda_caps, true}}) {
    decoder.set_output_caps(caps);
    const Owned<GstBuffer> frame = decoder.process(to_buffer(jpeg));
    EXPECT_EQ(has_cuda_feature(decoder.output_caps()), on_gpu) << caps;
    EXPECT_EQ(context_of(frame.get()) != nullptr, on_gpu) << caps;
    EXPECT_EQ(read_picture(frame.get(), decoder.output_caps().get()), decoded(jpeg, i420));
  }
}

TEST_F(CudaMemory, DecoderNegotiatesItForAGapBeforeTheFirstPicture) {
  Harness decoder = new_decoder();
  EXPECT_TRUE(decoder.push_event(gst_event_new_gap(0, GST_SECOND)));
  EXPECT_TRUE(has_cuda_feature(decoder.output_caps()));
  EXPECT_EQ(decoder.decode(jpeg), decoded(jpeg, i420));
}

TEST_F(CudaMemory, BothPadsOfBothElementsShareTheApplicationsContext) {
  const Harness encoder = new_encoder();
  const Harness decoder = new_decoder();
  for (const Harness* element : {&encoder, &decoder}) {
    EXPECT_EQ(element->count(GST_MESSAGE_HAVE_CONTEXT), 0);
    for (GstPad* pad : {element->raw()->srcpad, element->raw()->sinkpad}) {
      const Owned<GstQuery> query(gst_query_new_context(GST_CUDA_CONTEXT_TYPE));
      ASSERT_TRUE(gst_pad_peer_query(pad, query.get()));
      GstContext* answer = nullptr;
      gst_query_parse_context(query.get(), &answer);
      const GValue* context =
          gst_structure_get_value(gst_context_get_structure(answer), GST_CUDA_CONTEXT_TYPE);
      EXPECT_EQ(g_value_get_object(context), ours().get());
    }
  }
}

TEST_F(CudaMemory, AContextOnAnotherGpuThanTheOneAskedForIsNotTaken) {
  const Launched encoder("gpujpegenc cuda-device-id=99");
  gst_element_set_context(encoder.element(), ours().offer());
  EXPECT_FALSE(encoder.change_state(GST_STATE_READY));
}

TEST_F(CudaMemory, EncoderOffersAPoolOfItsContext) {
  Harness encoder = new_encoder();
  const Owned<GstQuery> query = encoder.query_allocation(picture.caps("", in_cuda_memory));
  const Owned<GstBufferPool> pool = pool_in(query.get());
  Owned<GstBuffer> frame = acquire(pool.get());
  guint size = 0;
  gst_query_parse_nth_allocation_pool(query.get(), 0, nullptr, &size, nullptr, nullptr);
  EXPECT_EQ(size, gst_buffer_get_size(frame.get()));
  EXPECT_EQ(context_of(frame.get()), ours().get());
  EXPECT_EQ(stream_of(frame.get()) != nullptr, memory_has_streams());

  // Written by the CPU, so the encoder's own map starts the upload.
  write_picture(picture, frame.get());
  EXPECT_EQ(bytes_of(encoder.process(std::move(frame)).get()), jpeg);
  gst_buffer_pool_set_active(pool.get(), FALSE);
}

TEST_F(CudaMemory, DecoderUsesDownstreamsPoolOnlyIfItIsOfTheSameContext) {
  TestContext other;
  for (TestContext* owner : {&ours(), &other}) {
    GstBufferPool* pool = owner->new_pool(picture);
    Harness decoder = new_decoder();
    offer_pool(decoder, pool);
    const Owned<GstBuffer> frame = decoder.process(to_buffer(jpeg));
    EXPECT_EQ(frame->pool == pool, owner == &ours());
    EXPECT_EQ(context_of(frame.get()), ours().get());
    EXPECT_EQ(read_picture(frame.get(), decoder.output_caps().get()), decoded(jpeg, i420));
  }
}

TEST_F(CudaMemory, EncoderReadsAnotherContextsMemoryWithoutADownload) {
  TestContext other;
  Harness encoder = new_encoder();
  const Owned<GstBuffer> frame = other.upload(picture);
  EXPECT_EQ(bytes_of(encoder.process(another_ref(frame)).get()), jpeg);
  EXPECT_TRUE(has_flag(frame.get(), need_download));
}

TEST_F(CudaMemory, EncoderWaitsForASlowProducerInAnotherContext) {
  if (!memory_has_streams()) GTEST_SKIP() << "Needs GStreamer 1.24";
  TestContext other;
  expect_encoder_waits_for_slow(other);
}

TEST_F(CudaMemory, EncoderQueuesBehindASlowProducer) {
  if (!memory_has_streams() || target() != Target::gpu) GTEST_SKIP() << "Needs 1.24 and a GPU";
  expect_encoder_waits_for_slow(ours());
}

TEST_F(CudaMemory, DecoderQueuesBehindASlowReaderOfItsBuffer) {
  if (!memory_has_streams() || target() != Target::gpu) GTEST_SKIP() << "Needs 1.24 and a GPU";
  const Owned<GstBuffer> kept = ours().upload(picture);
  // To conceal, it would keep the first buffer and write the second frame to another.
  Harness decoder(dec() + "on-corrupt=drop", whole_frames, cuda_caps, ours().offer());
  offer_pool(decoder, ours().new_pool(picture));
  Owned<GstBuffer> frame = decoder.process(to_buffer(jpeg));
  const GstMemory* first_memory = gst_buffer_peek_memory(frame.get(), 0);
  ours().copy_slowly(frame.get(), kept.get(), frame.get());

  frame.reset();
  frame = decoder.process(to_buffer(encoded(noise(i420, 2), {.quality = 50})));
  ours().wait_for_stream_of(frame.get());
  EXPECT_EQ(gst_buffer_peek_memory(frame.get(), 0), first_memory);
  EXPECT_EQ(read_picture(kept.get(), decoder.output_caps().get()), decoded(jpeg, i420));
}

TEST_F(CudaMemory, ThirtyTwoPairsOnTheirOwnThreadsGiveWhatEachGivesAlone) {
  const int frames = target() == Target::gpu ? 100 : 2;
  const auto work = [&, context = ours().offer()](int index) {
    const Picture input = noise(cuda_formats[index % 3 * 2], index, 64 + 9 * index, 48 + index);
    const EncodeSettings settings{.quality = 3 * index + 5,
                                  .restart_interval = index % 5,
                                  .optimize_huffman = index % 4 == 0};
    const Bytes alone = encoded(input, settings);
    const Picture shown = decoded(alone, input.format);
    Harness encoder(enc() + "subsampling=420 quality=" + std::to_string(settings.quality) +
                        " restart-interval=" + std::to_string(settings.restart_interval) +
                        " optimize-huffman=" + std::to_string(settings.optimize_huffman),
                    input.caps(), "", context);
    Harness decoder(dec(), whole_frames, "video/x-raw, format=" + name_of(input.format), context);
    for (int frame = 0; frame < frames; ++frame) {
      ASSERT_EQ(encoder.encode(input), alone);
      ASSERT_EQ(decoder.decode(alone), shown);
    }
  };
  std::vector<std::future<void>> pairs;
  while (pairs.size() < 32) pairs.push_back(std::async(std::launch::async, work, pairs.size()));

  // Meanwhile: other work on the GPU, and a producer whose stream is slow.
  for (std::future<void>& pair : pairs) {
    do {
      const Owned<GstBuffer> uploaded = ours().upload(picture);
      EXPECT_EQ(read_picture(uploaded.get(), parse_caps(picture.caps()).get()), picture);
      // The emulator runs a kernel at once, whatever its stream holds.
      if (target() == Target::gpu && memory_has_streams() && &pair == pairs.data())
        expect_encoder_waits_for_slow(ours());
    } while (pair.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready);
    pair.get();
  }
}

TEST_F(CudaMemory, TheDriverHasPinnedWhatTheElementsHandOut) {
  if (target() != Target::gpu) GTEST_SKIP() << "Needs a GPU";
  const Picture large = noise(i420, 1, 640, 480);
  Harness encoder(enc(), large.caps(), "", ours().offer());
  Harness decoder(dec(), "image/jpeg", "", ours().offer());
  const Owned<GstBuffer> output = encoder.process(to_buffer(large));
  EXPECT_TRUE(ours().is_pinned(output.get()));
  EXPECT_TRUE(ours().is_pinned(decoder.process(another_ref(output)).get()));
  EXPECT_FALSE(ours().is_pinned(to_buffer(large).get()));
}

TEST_F(CudaMemory, FramesInFlightWaitForASlowProducer) {
  if (!memory_has_streams()) GTEST_SKIP() << "Needs 1.24";
  Harness encoder(enc() + "max-in-flight=2", picture.caps("", in_cuda_memory), "", ours().offer());
  const Owned<GstBuffer> source = ours().upload(picture);
  const Owned<GstBuffer> frame = ours().upload(noise(i420, 2));
  for (int slot = 0; slot < 2; ++slot) encoder.push(another_ref(frame));
  for (int slot = 0; slot < 2; ++slot) encoder.wait_for_output();
  ours().copy_slowly(source.get(), frame.get(), frame.get());
  encoder.push(another_ref(frame));
  EXPECT_EQ(bytes_of(encoder.wait_for_output().get()), jpeg);
}

TEST_F(CudaMemory, FramesInFlightWaitForASlowReaderAndLeaveComplete) {
  if (!memory_has_streams()) GTEST_SKIP() << "Needs 1.24";
  const Owned<GstBuffer> kept = ours().upload(picture);
  Harness decoder(dec() + "max-in-flight=2 on-corrupt=drop", whole_frames, cuda_caps,
                  ours().offer());
  decoder.on_allocation_query([](GstQuery* query) {
    gst_query_add_allocation_pool(query, nullptr, 0, 0, 1);  // So every frame gets one buffer.
  });
  decoder.push(to_buffer(jpeg));
  Owned<GstBuffer> frame = decoder.wait_for_output();
  ours().copy_slowly(frame.get(), kept.get(), frame.get());

  frame.reset();
  const Bytes next = jpeg_of(i420, 2);
  decoder.push(to_buffer(next));
  frame = decoder.wait_for_output();
  EXPECT_FALSE(has_flag(frame.get(), need_sync));
  ours().wait_for_stream_of(frame.get());
  EXPECT_EQ(read_picture(kept.get(), decoder.output_caps().get()), decoded(jpeg, i420));
  EXPECT_EQ(read_picture(frame.get(), decoder.output_caps().get()), decoded(next, i420));
}

/// Between GStreamer's own CUDA elements.
class CudaNeighbours : public WithCuda {
 protected:
  void SetUp() override {
    WithCuda::SetUp();
    if (!IsSkipped() && !element_exists("cudaupload")) GTEST_SKIP() << "Needs cudaupload";
  }

  static std::string source(const std::string& fields = "") {
    const std::string size =
        target() == Target::gpu ? "width=1920, height=1080" : "width=70, height=38";
    return "videotestsrc pattern=smpte75 horizontal-speed=5 num-buffers=4 ! video/x-raw, " + size +
           fields + " ! ";
  }

  static std::vector<Picture> on_the_cpu(const std::string& before, const std::string& after = "") {
    const Pipeline pipeline(before + "gpujpegenc backend=cpu ! gpujpegdec backend=cpu" + after);
    pipeline.play();
    std::vector<Picture> pictures = pipeline.pictures();
    EXPECT_THAT(pictures, SizeIs(4));
    return pictures;
  }
};

TEST_F(CudaNeighbours, ShareOneContextAndKeepFramesOnTheGpuThroughRestarts) {
  const std::vector<Picture> expected = on_the_cpu(source());
  const Pipeline pipeline(source() + "cudaupload ! queue ! " + enc() + "! queue ! " + dec() +
                          "! queue ! cudadownload ! video/x-raw");
  for (const GstState rest : {GST_STATE_NULL, GST_STATE_READY, GST_STATE_NULL, GST_STATE_NULL}) {
    pipeline.play();
    EXPECT_TRUE(has_cuda_feature(pipeline.caps_at("enc", "sink")));
    EXPECT_TRUE(has_cuda_feature(pipeline.caps_at("dec", "src")));
    EXPECT_EQ(pipeline.pictures(), expected);
    ASSERT_TRUE(pipeline.change_state(rest));
  }
  EXPECT_EQ(pipeline.count(GST_MESSAGE_HAVE_CONTEXT), 1);
  EXPECT_THAT(pipeline.warnings(), IsEmpty());
}

TEST_F(CudaNeighbours, AgreeOnTheLayoutOfOddSizes) {
  const auto round_trip = [](const Picture& like) {
    const std::string input = "videotestsrc pattern=smpte75 num-buffers=4 ! " + like.caps() + " ! ";
    const std::string output = " ! video/x-raw, format=" + name_of(like.format);
    const Pipeline pipeline(input + "cudaupload ! " + enc() + "! " + dec() + "! cudadownload" +
                            output);
    pipeline.play();
    EXPECT_TRUE(has_cuda_feature(pipeline.caps_at("dec", "src")));
    EXPECT_EQ(pipeline.pictures(), on_the_cpu(input, output));
  };
  for (const PixelFormat format : {i420, nv12}) {
    round_trip(noise(format, 1, 1, 1));
    round_trip(noise(format, 1, 33, 17));
  }
}

TEST_F(CudaNeighbours, PassSystemMemoryToTheCpuBackend) {
  const std::string input = source(", format=NV12");
  EXPECT_EQ(on_the_cpu(input + "cudaupload ! ", " ! cudadownload ! video/x-raw"),
            on_the_cpu(input));
}

TEST_F(CudaNeighbours, TheDecoderFeedsTheEncoderOnTheGpu) {
  const std::string stream = source(", format=I420") + "gpujpegenc backend=cpu ! ";
  const Pipeline pipeline(stream + dec() + "! " + enc() + "! gpujpegdec backend=cpu");
  pipeline.play();
  EXPECT_TRUE(has_cuda_feature(pipeline.caps_at("enc", "sink")));
  EXPECT_EQ(pipeline.pictures(), on_the_cpu(stream + "gpujpegdec backend=cpu ! "));
}

TEST_F(CudaNeighbours, CudaconvertWorksOnBothSides) {
  if (target() != Target::gpu || !element_exists("cudaconvert")) GTEST_SKIP() << "No cudaconvert";
  const auto in = [](const char* format) {
    return cuda_caps + (", format=" + std::string(format));
  };
  const std::string before =
      source(", format=BGRA") + "cudaupload ! cudaconvert ! " + in("NV12, colorimetry=bt709");
  const std::string after = in("NV12") + " ! cudaconvert ! " + in("RGBA") + " ! cudadownload";

  const Pipeline pipeline(before + " ! " + enc() + "! " + dec() + "! " + after + " ! video/x-raw");
  pipeline.play();
  EXPECT_EQ(pipeline.pictures(),
            on_the_cpu(before + " ! cudadownload ! video/x-raw ! ",
                       " ! video/x-raw, format=NV12 ! cudaupload ! " + after + " ! video/x-raw"));
}

}  // namespace
}  // namespace gpujpeg::element_tests
