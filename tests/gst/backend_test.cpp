// What both elements share: the choice of backend, `stats`, and pinned memory.
#include <gmock/gmock.h>

#include <cstdint>

#include "gpujpeg/device.hpp"
#include "support/harness.hpp"
#include "support/target.hpp"

namespace gpujpeg::element_tests {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::MatchesRegex;
using enum PixelFormat;

bool has_gpus() {
  if (target() != Target::cpu) return true;
  const Result<std::vector<GpuInfo>> gpus = list_gpus();
  return gpus && !gpus->empty();
}

class BothElements : public ElementTest {
 protected:
  const Picture picture = noise(i420);
  const Bytes jpeg = encoded(picture);
};

TEST_F(BothElements, AreNeverAutoplugged) {
  for (const char* name : {"gpujpegenc", "gpujpegdec"}) {
    const Launched launched(name);
    EXPECT_EQ(gst_plugin_feature_get_rank(
                  GST_PLUGIN_FEATURE(gst_element_get_factory(launched.element()))),
              GST_RANK_NONE);
  }
}

TEST_F(BothElements, AutoWithoutAGpuWarnsOnceAndRunsOnTheCpu) {
  if (has_gpus()) GTEST_SKIP() << "Needs a machine with no GPU";
  Harness encoder("gpujpegenc cuda-device-id=99", picture.caps());
  Harness decoder("gpujpegdec cuda-device-id=99", "image/jpeg");
  for (int frame = 0; frame < 2; ++frame) {
    EXPECT_EQ(decoder.decode(encoder.encode(picture)), decoded(jpeg, i420));
  }
  for (const Harness* element : {&encoder, &decoder}) {
    EXPECT_THAT(element->warnings(), ElementsAre(MatchesRegex("No usable GPU.*on the CPU: .+")));
    EXPECT_EQ(field_of(element->stats().get(), "backend"), "cpu");
  }
  EXPECT_FALSE(has_cuda_feature(encoder.query_caps("sink")));
  EXPECT_FALSE(has_cuda_feature(decoder.query_caps("src")));
}

TEST_F(BothElements, CudaWithoutAGpuIsAnError) {
  if (has_gpus()) GTEST_SKIP() << "Needs a machine with no GPU";
  for (const std::string name : {"gpujpegenc", "gpujpegdec"}) {
    const Launched launched(name + " backend=cuda cuda-device-id=99");
    EXPECT_FALSE(launched.change_state(GST_STATE_READY));
    ASSERT_THAT(launched.errors(), testing::Not(IsEmpty()));
    EXPECT_THAT(launched.errors().front(), MatchesRegex("backend=cuda needs a usable GPU: .+"));
  }
}

TEST_F(BothElements, AGpuThatIsNotAmongTheMachinesIsOneError) {
  if (!has_gpus()) GTEST_SKIP() << "Needs a GPU";
  for (const std::string name : {"gpujpegenc", "gpujpegdec"}) {
    for (const char* choice : {"auto", "cuda"}) {
      const Launched launched(name + " cuda-device-id=99 backend=" + choice);
      EXPECT_FALSE(launched.change_state(GST_STATE_READY));
      EXPECT_THAT(launched.errors(),
                  ElementsAre(MatchesRegex("Wrong cuda-device-id: .* 99, only 0 .+")));
      EXPECT_THAT(launched.warnings(), IsEmpty());
    }
    EXPECT_TRUE(Launched(name + " cuda-device-id=99 backend=cpu").change_state(GST_STATE_READY));
  }
}

TEST_F(BothElements, TheCpuDecoderSaysThatItHasNoCudaMemoryToGive) {
  Harness decoder("gpujpegdec backend=cpu", "image/jpeg", "video/x-raw(memory:CUDAMemory)");
  EXPECT_FALSE(gst_caps_is_empty(decoder.query_caps("sink").get()));
  EXPECT_EQ(decoder.push(to_buffer(jpeg)), GST_FLOW_NOT_NEGOTIATED);
  EXPECT_THAT(decoder.warnings(), ElementsAre(MatchesRegex("Downstream .*: video/x-raw, .*")));
}

TEST_F(BothElements, AutoTakesAGpuSilently) {
  if (target() == Target::cpu) GTEST_SKIP() << "Needs the cuda backend";
  for (const char* name : {"gpujpegenc", "gpujpegdec"}) {
    const Launched launched(name);
    ASSERT_TRUE(launched.change_state(GST_STATE_READY));
    EXPECT_EQ(field_of(launched.stats().get(), "backend"), "cuda");
    EXPECT_THAT(launched.warnings(), IsEmpty());
  }
}

TEST_F(BothElements, StatsCountOneRunAndStayReadableAfterIt) {
  Pipeline pipeline("videotestsrc num-buffers=3 ! video/x-raw, width=48, height=32 ! " + enc() +
                    "! tee name=t t. ! queue ! " + dec() + "! fakesink t. ! queue");
  for (int run = 0; run < 2; ++run) {
    pipeline.play();
    guint64 bytes = 0;
    for (const Bytes& frame : pipeline.buffers()) bytes += frame.size();
    ASSERT_TRUE(pipeline.change_state(run == 0 ? GST_STATE_READY : GST_STATE_NULL));
    for (const char* name : {"enc", "dec"}) {
      const Owned<GstStructure> stats = pipeline.stats(name);
      EXPECT_EQ(field_of(stats.get(), "backend"), backend());
      EXPECT_EQ(number_in(stats, "frames"), 3);
      EXPECT_EQ(number_in(stats, "bytes"), bytes);
      EXPECT_GT(number_in(stats, "time-per-frame"), 0);
    }
  }
}

/// Large enough to be worth pinning.
class PinnedMemory : public ElementTest {
 protected:
  static std::string kind_of(const GstAllocator* allocator) {
    return allocator ? allocator->mem_type : GST_ALLOCATOR_SYSMEM;
  }
  static GstAllocator* allocator_of(GstBufferPool* pool) {
    const Owned<GstStructure> config(gst_buffer_pool_get_config(pool));
    GstAllocator* allocator = nullptr;
    gst_buffer_pool_config_get_allocator(config.get(), &allocator, nullptr);
    return allocator;
  }

  const std::string expected = target() == Target::cpu ? GST_ALLOCATOR_SYSMEM : "PinnedMemory";
  const Picture picture = noise(i420, 1, 128, 96);
};

TEST_F(PinnedMemory, IsOfferedToTheEncodersSourceAsAPool) {
  Harness encoder(enc(), picture.caps());
  const Owned<GstQuery> query = encoder.query_allocation(picture.caps());
  const Owned<GstBufferPool> pool = pool_in(query.get());
  Owned<GstBuffer> input = acquire(pool.get());
  EXPECT_EQ(kind_of(allocator_of(pool.get())), expected);
  EXPECT_EQ(kind_of(allocator_in(query.get()).get()), expected);
  EXPECT_TRUE(gst_query_find_allocation_meta(query.get(), GST_VIDEO_META_API_TYPE, nullptr));

  write_picture(picture, input.get());
  EXPECT_EQ(bytes_of(encoder.process(std::move(input)).get()), encoded(picture));
  gst_buffer_pool_set_active(pool.get(), FALSE);
}

TEST_F(PinnedMemory, HoldsTheDecodersOutputWhichOutlivesTheElement) {
  Owned<GstBuffer> output;
  {
    Harness decoder(dec(), "image/jpeg");
    output = decoder.process(to_buffer(encoded(picture)));
    EXPECT_EQ(kind_of(allocator_of(output->pool)), expected);
  }
  EXPECT_EQ(read_picture(output.get(), parse_caps(picture.caps()).get()),
            decoded(encoded(picture), i420));
}

TEST_F(PinnedMemory, YieldsToAnAllocatorOfDownstreams) {
  if (target() == Target::cpu) GTEST_SKIP() << "Needs the cuda backend";
  const Harness encoder(enc(), picture.caps());
  const Owned<GstAllocator> theirs = allocator_in(encoder.query_allocation(picture.caps()).get());
  Harness decoder(dec(), "image/jpeg");
  decoder.on_allocation_query(
      [&](GstQuery* query) { gst_query_add_allocation_param(query, theirs.get(), nullptr); });

  const Owned<GstBuffer> output = decoder.process(to_buffer(encoded(picture)));
  EXPECT_EQ(allocator_of(output->pool), theirs.get());
  EXPECT_EQ(read_picture(output.get(), decoder.output_caps().get()),
            decoded(encoded(picture), i420));
}

TEST_F(PinnedMemory, IsOfferedToTheDecodersSourceAlignedAndRecycled) {
  if (target() == Target::cpu) GTEST_SKIP() << "Needs the cuda backend";
  Harness decoder(dec(), "image/jpeg");
  const Owned<GstAllocator> allocator = allocator_in(decoder.query_allocation("image/jpeg").get());
  ASSERT_EQ(kind_of(allocator.get()), expected);

  const Bytes jpeg = encoded(picture, {.quality = 100});
  GstAllocationParams params{};
  params.align = 4095;
  std::vector<const std::uint8_t*> addresses;
  for (const gsize spare_bytes : {0, 100}) {
    Owned<GstBuffer> input(
        gst_buffer_new_allocate(allocator.get(), jpeg.size() + spare_bytes, &params));
    gst_buffer_fill(input.get(), 0, jpeg.data(), jpeg.size());
    gst_buffer_set_size(input.get(), jpeg.size());
    addresses.push_back(plugin::MappedBytes(input.get()).bytes().data());
    const Owned<GstBuffer> output = decoder.process(std::move(input));
    EXPECT_EQ(read_picture(output.get(), decoder.output_caps().get()), decoded(jpeg, i420));
  }
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(addresses[0]) % 4096, 0);
  EXPECT_EQ(addresses[0], addresses[1]);
}

}  // namespace
}  // namespace gpujpeg::element_tests
