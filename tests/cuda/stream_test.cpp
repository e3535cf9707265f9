// A batch starts after the work that is on the caller's stream, and runs in the device's context.
#include <dlfcn.h>

#include "cuda/platform/runtime.hpp"
#include "gpujpeg/ticket.hpp"
#include "tests/codec/fixture.hpp"

namespace gpujpeg::test {
namespace {

class Streams : public CodecTest {
 protected:
  void SetUp() override {
    if (GetParam() == "cpu") GTEST_SKIP() << "the cpu backend has no streams";
    CodecTest::SetUp();
    if (IsSkipped()) return;
    cuda::push_context(cuda::retain_primary_context(0));
    own_stream_ = cuda::create_stream();
    ballast_ = *device_->allocate(Memory::device, is_emulated() ? 1 : 1 << 30);
  }

  void TearDown() override {
    if (own_stream_ == nullptr) return;
    cuda::destroy_stream(own_stream_);
    cuda::pop_context();
    cuda::release_primary_context(0);
  }

  // Calls check(handle for the C API, the same stream for the platform, item count).
  template <typename Check>
  void for_each_case(const Check& check) {
    for (const std::size_t count : {1, 3}) {
      // The first time also allocates, which may wait for the whole GPU.
      for (int time = 0; time < 2; ++time) {
        SCOPED_TRACE(count);
        check(own_stream_, own_stream_, count);
        check(nullptr, cuda::default_stream(), count);
      }
    }
  }

  // For some milliseconds. The emulator is late with everything anyway.
  void hold_up(cuda::Stream stream) const {
    for (int time = 0; time < 20; ++time)
      cuda::clear_async(ballast_.data(), ballast_.size(), stream);
  }

  Buffer on_device(const Bytes& bytes) const {
    Buffer buffer = *device_->allocate(Memory::device, bytes.size());
    EXPECT_TRUE(succeeded(device_->copy(buffer.data(), bytes.data(), bytes.size())));
    return buffer;
  }

  static gjc_image image_at(std::uint8_t* data) {
    return detail::c_image(packed_image(PixelFormat::rgb, 48, 32, data, Memory::device));
  }

  const Picture picture_ = painted(PixelFormat::rgb, 48, 32, Pattern::noise);
  const Bytes pixels_ = picture_.interleaved();
  cuda::Stream own_stream_ = nullptr;
  Buffer ballast_;
};

INSTANTIATE_FOR_BACKENDS(Streams);

TEST_P(Streams, TheEncoderReadsWhatTheStreamWrites) {
  const Bytes expected = *encode(picture_, {});
  const Buffer source = on_device(pixels_);
  for_each_case([&](CUstream_st* handle, cuda::Stream stream, std::size_t count) {
    const Buffer pixels = on_device(Bytes(pixels_.size()));
    hold_up(stream);
    cuda::copy_async(pixels.data(), source.data(), source.size(), stream);
    const gjc_image image = image_at(pixels.data());
    const std::vector<gjc_encode_item> items(count, {sizeof(gjc_encode_item), &image, nullptr});
    gjc_ticket* started = nullptr;
    ASSERT_EQ(gjc_encode_submit(encoder_->handle(), items.data(), count, handle, &started), GJC_OK);
    const EncodeTicket ticket(started);
    ASSERT_TRUE(succeeded(ticket.wait()));
    EXPECT_TRUE(same_bytes(bytes_of(ticket.result(count - 1)->jpeg), expected));
  });
}

// From the second frame on, the encoder launches before it enters its own context.
TEST_P(Streams, FramesEncodeWhileAnotherContextIsCurrent) {
  if (is_emulated()) GTEST_SKIP() << "the emulator has one context";
  const Bytes expected = *encode(picture_, {});
  const Buffer pixels = on_device(pixels_);
  void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  const auto create_current =
      reinterpret_cast<int (*)(cuda::Context*, unsigned, int)>(dlsym(driver, "cuCtxCreate_v2"));
  const auto destroy = reinterpret_cast<int (*)(cuda::Context)>(dlsym(driver, "cuCtxDestroy_v2"));
  cuda::Context other = nullptr;
  ASSERT_EQ(create_current(&other, 0, 0), 0);
  for (int frame = 0; frame < 3; ++frame) {
    const Result<Buffer> jpeg =
        encoder_->encode(packed_image(PixelFormat::rgb, 48, 32, pixels.data(), Memory::device), {});
    EXPECT_TRUE(jpeg && same_bytes(bytes_of(*jpeg), expected)) << "frame " << frame;
  }
  EXPECT_EQ(destroy(other), 0);
  dlclose(driver);
}

TEST_P(Streams, TheDecoderWritesAfterTheStreamDoes) {
  for (const bool progressive : {false, true}) {
    const Buffer jpeg = pinned(reference_encode(picture_, {.progressive = progressive}));
    for_each_case([&](CUstream_st* handle, cuda::Stream stream, std::size_t count) {
      const Buffer pixels = on_device(Bytes(count * pixels_.size()));
      std::vector<gjc_image> images(count);
      std::vector<gjc_decode_item> items(count);
      for (std::size_t at = 0; at < count; ++at) {
        images[at] = image_at(pixels.data() + at * pixels_.size());
        items[at] = {sizeof items[at], jpeg.data(), jpeg.size(), &images[at], nullptr};
      }
      hold_up(stream);
      cuda::clear_async(pixels.data(), pixels.size(), stream);
      gjc_ticket* started = nullptr;
      ASSERT_EQ(gjc_decode_submit(decoder_->handle(), items.data(), count, handle, &started),
                GJC_OK);
      ASSERT_TRUE(succeeded(DecodeTicket(started).wait()));

      // On the same stream, so that a clearing that came too late would show.
      Bytes decoded(pixels_.size());
      const cuda::Event end = cuda::create_event(cuda::Waiting::spin);
      cuda::copy_async(decoded.data(), images.back().planes[0], decoded.size(), stream);
      cuda::record(end, stream);
      cuda::wait(end);
      cuda::destroy_event(end);
      EXPECT_TRUE(same_bytes(decoded, reference_rgb(jpeg.bytes())));
    });
  }
}

}  // namespace
}  // namespace gpujpeg::test
