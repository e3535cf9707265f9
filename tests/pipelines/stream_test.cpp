// Moving pictures cross UDP, and each arrives as the cpu backend would give it.
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <set>
#include <string_view>
#include <thread>

#include "gpujpeg/decoder.hpp"
#include "gpujpeg/encoder.hpp"
#include "pipelines/loopback/sources.hpp"
#include "pipelines/loopback/stream.hpp"
#include "tools/benchmark/picture.hpp"

namespace gpujpeg::loopback {
namespace {

using benchmark::Picture;
using Digest = std::size_t;

/// What HD video usually is, and what makes both elements convert.
constexpr ColorSpace bt709{Matrix::bt709, Range::limited};

Frame to_i420(const Picture& picture) {
  GstVideoInfo info;
  gst_video_info_set_format(&info, GST_VIDEO_FORMAT_I420, picture.width, picture.height);
  gst_video_colorimetry_from_string(&info.colorimetry, GST_VIDEO_COLORIMETRY_BT709);
  info.fps_n = 60;
  Frame frame = make_frame(gst_buffer_new_allocate(nullptr, info.size, nullptr), info);
  const MappedFrame planes(frame, GST_MAP_WRITE);
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x) {
      const auto [r, g, b] = picture.row(y)[x];
      planes.row(0, y)[x] = 16 + (47 * r + 157 * g + 16 * b) / 256;
      if (x % 2 != 0 || y % 2 != 0) continue;
      planes.row(1, y / 2)[x / 2] = 128 + (112 * b - 26 * r - 86 * g) / 256;
      planes.row(2, y / 2)[x / 2] = 128 + (112 * r - 102 * g - 10 * b) / 256;
    }
  }
  return frame;
}

Image image_of(const MappedFrame& frame) {
  Image image{PixelFormat::i420, static_cast<int>(frame.row(0, 0).size()), frame.rows(0), bt709};
  for (int plane = 0; plane < frame.planes(); ++plane) {
    std::uint8_t* data = frame.row(plane, 0).data();
    image.planes[plane] = {data, static_cast<std::size_t>(frame.row(plane, 1).data() - data)};
  }
  return image;
}

/// 600 frames of 4K would take 7 GB to keep.
Digest digest_of(const MappedFrame& frame) {
  Digest digest = 0;
  for (int plane = 0; plane < frame.planes(); ++plane) {
    for (int y = 0; y < frame.rows(plane); ++y) {
      const auto row = frame.row(plane, y);
      const std::string_view bytes(reinterpret_cast<const char*>(row.data()), row.size());
      digest = digest * 1000003 + std::hash<std::string_view>()(bytes);
    }
  }
  return digest;
}

/// The digests of the frames after a trip through the cpu backend, worked out on all cores.
std::vector<Digest> expected_digests(const Source& source, int frames) {
  std::vector<Digest> digests(frames);
  std::atomic<int> next = 0;
  const auto work = [&] {
    Result<Encoder> encoder = Encoder::create(Device::cpu());
    Result<Decoder> decoder = Decoder::create(Device::cpu());
    ASSERT_TRUE(encoder && decoder);
    for (int number = next++; number < frames; number = next++) {
      const Frame frame = source(number);
      const MappedFrame planes(frame, GST_MAP_READWRITE);
      const Result<Buffer> jpeg = encoder->encode(image_of(planes), {});
      ASSERT_TRUE(jpeg && decoder->decode(jpeg->bytes(), image_of(planes)));
      digests[number] = digest_of(planes);
    }
  };
  std::vector<std::jthread> workers(std::clamp(std::thread::hardware_concurrency(), 1U, 16U));
  for (std::jthread& worker : workers) worker = std::jthread(work);
  workers.clear();
  return digests;
}

/// Pans over each of the pictures in turn.
void expect_exact_stream(const Settings& settings, const std::vector<Picture>& pictures,
                         int frames) {
  std::vector<Panorama> scenes;
  scenes.reserve(pictures.size());
  for (const Picture& picture : pictures) scenes.emplace_back(to_i420(picture));
  const Source source = [&](int number) {
    return number < frames ? scenes[number * scenes.size() / frames].frame(number) : nullptr;
  };

  std::vector<Digest> received(frames);
  const Figures figures = stream(settings, source, [&](int number, Frame frame) {
    received.at(number) = digest_of(MappedFrame(frame));
  });
  g_autofree gchar* version = gst_version_string();
  std::cout << pictures[0].width << 'x' << pictures[0].height << " at 60 frames per second, "
            << version << '\n'
            << figures << std::flush;
  EXPECT_EQ(figures.encoder_backend, settings.backend);
  EXPECT_EQ(figures.decoder_backend, settings.backend);
  EXPECT_EQ(figures.sent, frames);
  EXPECT_EQ(figures.received, frames);
  EXPECT_EQ(figures.sent_from_cuda_memory, settings.cuda_memory ? frames : 0);
  EXPECT_EQ(figures.received_in_cuda_memory, settings.cuda_memory ? frames : 0);

  const std::vector<Digest> expected = expected_digests(source, frames);
  EXPECT_EQ(std::ssize(std::set(expected.begin(), expected.end())), frames) << "frames repeat";
  int exact = 0;
  for (int number = 0; number < frames; ++number) exact += received[number] == expected[number];
  std::cout << "Exact:    " << exact << " frames equal the cpu backend's\n";
  EXPECT_EQ(exact, frames);
}

class Stream : public testing::Test {
 protected:
  Stream() { gst_init(nullptr, nullptr); }

  static void expect_photos_cross_in_cuda_memory(int width, int height) {
    const char* data = std::getenv("GPUJPEG_TEST_DATA");
    if (!data) GTEST_SKIP() << "GPUJPEG_TEST_DATA does not name a folder with photos/";
    if (const Result<Device> gpu = Device::open(); !gpu) GTEST_SKIP() << gpu.error().message;
    if (!cuda_memory_works()) GTEST_SKIP() << "cudaupload or gpujpegenc gives no CUDA memory here";
    std::set<std::filesystem::path> files;
    for (const auto& entry : std::filesystem::directory_iterator(std::string(data) + "/photos")) {
      if (entry.path().extension() == ".png") files.insert(entry.path());
    }
    ASSERT_FALSE(files.empty()) << "no PNG file is in " << data << "/photos";
    std::vector<Picture> photos;
    photos.reserve(files.size());
    for (const auto& file : files) photos.push_back(tile(benchmark::read_png(file), width, height));

    Settings settings{.backend = "cuda", .cuda_memory = true};
    // Fewer, larger packets help on a host that allows only small socket buffers.
    if (const char* mtu = std::getenv("GPUJPEG_TEST_MTU")) settings.mtu = std::stoi(mtu);
    expect_exact_stream(settings, photos, 600);
  }
};

TEST_F(Stream, Photos1080p60CrossFromCudaMemoryToCudaMemory) {
  expect_photos_cross_in_cuda_memory(1920, 1080);
}

TEST_F(Stream, Photos4K60CrossFromCudaMemoryToCudaMemory) {
  expect_photos_cross_in_cuda_memory(3840, 2160);
}

// These streams fit in a socket buffer, so a busy machine loses nothing.
TEST_F(Stream, PatternsCrossOnTheCpu) {
  expect_exact_stream({.backend = "cpu"},
                      {benchmark::screen_text(160, 120), benchmark::color_bars(160, 120)}, 20);
}

TEST_F(Stream, PatternsCrossFromCudaMemoryToCudaMemory) {
  if (!cuda_memory_works()) GTEST_SKIP() << "needs a GPU, the cuda backend and cudaupload";
  expect_exact_stream({.backend = "cuda", .cuda_memory = true},
                      {benchmark::screen_text(160, 120), benchmark::color_bars(160, 120)}, 6);
}

TEST_F(Stream, AWidthThatPacketsCannotSayCrossesOnTheCpu) {
  expect_exact_stream({.backend = "cpu"}, {benchmark::color_bars(3840, 64)}, 6);
}

}  // namespace
}  // namespace gpujpeg::loopback
