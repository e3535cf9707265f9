// An application that embeds the elements. It draws frames with its own kernel in its own CUDA
// context, and reads them with another after a trip through JPEG. No pixel visits the host.
// This folder needs nothing else from the project, so it can be copied as a start.
#include <gst/app/app.h>
#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudautils.h>

#include <cmath>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

#include "kernels.hpp"

namespace {

void require(bool condition, const char* failure) {
  if (!condition) throw std::runtime_error(failure);
}

/// A frame's device memory, for as long as this lives.
class DeviceFrame {
 public:
  DeviceFrame(GstBuffer* buffer, const GstVideoInfo& info, int access, CUcontext context) {
    GstMemory* memory = gst_buffer_peek_memory(buffer, 0);
    require(gst_is_cuda_memory(memory) &&
                gst_cuda_context_get_handle(GST_CUDA_MEMORY_CAST(memory)->context) == context,
            "a frame is not in this application's CUDA context");
    // Without GST_MAP_CUDA, this would be a copy on the host.
    require(gst_video_frame_map(&frame_, &info, buffer, GstMapFlags(access | GST_MAP_CUDA)),
            "cannot map a frame");
  }
  DeviceFrame(const DeviceFrame&) = delete;
  DeviceFrame& operator=(const DeviceFrame&) = delete;
  ~DeviceFrame() { gst_video_frame_unmap(&frame_); }

  /// The stride is the frame's own: rows of CUDA memory are padded, which the caps do not say.
  Canvas canvas() const {
    return {static_cast<std::uint8_t*>(frame_.data[0]), frame_.info.stride[0], frame_.info.width,
            frame_.info.height};
  }

 private:
  GstVideoFrame frame_{};
};

/// Stays current on this thread, so the kernels run in it. A program that uses only the runtime
/// API would take its context from cuCtxGetCurrent() instead.
auto create_context(CUdevice& device) {
  CUcontext context = nullptr;
  require(gst_cuda_load_library() && CuInit(0) == CUDA_SUCCESS &&
              CuDeviceGet(&device, 0) == CUDA_SUCCESS &&
              CuCtxCreate(&context, 0, device) == CUDA_SUCCESS,
          "there is no usable NVIDIA GPU");
  gst_cuda_memory_init_once();  // GStreamer 1.22 does not do this by itself.
  return std::shared_ptr<CUctx_st>(context, CuCtxDestroy);
}

auto create_pool(GstCudaContext* context, GstCaps* caps, const GstVideoInfo& info) {
  std::shared_ptr<GstBufferPool> pool(gst_cuda_buffer_pool_new(context), [](GstBufferPool* done) {
    gst_buffer_pool_set_active(done, FALSE);
    gst_object_unref(done);
  });
  GstStructure* config = gst_buffer_pool_get_config(pool.get());
  gst_buffer_pool_config_set_params(config, caps, info.size, 0, 0);
  require(gst_buffer_pool_set_config(pool.get(), config) &&
              gst_buffer_pool_set_active(pool.get(), TRUE),
          "cannot make a pool of CUDA memory");
  return pool;
}

auto create_pipeline(GstCudaContext* context, const std::string& caps) {
  const std::string line = "appsrc name=in format=time caps=\"" + caps +
                           "\" ! gpujpegenc backend=cuda ! gpujpegdec backend=cuda ! " + caps +
                           " ! appsink name=out sync=false";
  g_autoptr(GError) error = nullptr;
  GstElement* parsed =
      gst_parse_launch_full(line.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (!parsed) throw std::runtime_error(error->message);
  std::shared_ptr<GstElement> pipeline(parsed, [](GstElement* done) {
    gst_element_set_state(done, GST_STATE_NULL);
    gst_object_unref(done);
  });
  // Before they start, or the elements would create a context of their own.
  g_autoptr(GstContext) offer = gst_context_new_cuda_context(context);
  gst_element_set_context(parsed, offer);
  gst_element_set_state(parsed, GST_STATE_PLAYING);
  return pipeline;
}

/// Waits for a frame, or throws the pipeline's error.
GstSample* pull(GstElement* pipeline, GstElement* sink) {
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  while (true) {
    GstSample* sample = gst_app_sink_try_pull_sample(GST_APP_SINK(sink), 100 * GST_MSECOND);
    g_autoptr(GstMessage) message = gst_bus_pop_filtered(bus, GST_MESSAGE_ERROR);
    if (sample) return sample;
    if (!message) continue;
    g_autoptr(GError) error = nullptr;
    gst_message_parse_error(message, &error, nullptr);
    throw std::runtime_error(error->message);
  }
}

void run(int width, int height, int frames) {
  CUdevice device = 0;
  const auto context = create_context(device);
  const std::shared_ptr<GstCudaContext> shared(gst_cuda_context_new_wrapped(context.get(), device),
                                               gst_object_unref);

  const std::string format =
      "video/x-raw(memory:CUDAMemory),format=RGBA,framerate=60/1,width=" + std::to_string(width) +
      ",height=" + std::to_string(height);
  g_autoptr(GstCaps) caps = gst_caps_from_string(format.c_str());
  GstVideoInfo info;
  require(gst_video_info_from_caps(&info, caps), "that size is too large");
  const auto pool = create_pool(shared.get(), caps, info);
  const auto pipeline = create_pipeline(shared.get(), format);
  g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline.get()), "in");
  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline.get()), "out");

  double error = 0;
  for (int frame = 0; frame < frames; ++frame) {
    g_autoptr(GstBuffer) drawn = nullptr;
    require(gst_buffer_pool_acquire_buffer(pool.get(), &drawn, nullptr) == GST_FLOW_OK,
            "out of GPU memory");
    // This pool's memory has no CUDA stream, so a frame must be complete when it is pushed.
    draw(DeviceFrame(drawn, info, GST_MAP_WRITE, context.get()).canvas(), frame);
    GST_BUFFER_PTS(drawn) = gst_util_uint64_scale(frame, GST_SECOND, 60);
    gst_app_src_push_buffer(GST_APP_SRC(source), std::exchange(drawn, nullptr));

    // gpujpegdec's frames are complete too, so any stream may read them at once.
    g_autoptr(GstSample) sample = pull(pipeline.get(), sink);
    const DeviceFrame decoded(gst_sample_get_buffer(sample), info, GST_MAP_READ, context.get());
    error += mean_squared_error(decoded.canvas(), frame) / frames;
  }
  std::cout << frames << " frames stayed in this application's CUDA context. PSNR: "
            << 10 * std::log10(255 * 255 / error) << " dB\n";
}

}  // namespace

int main(int argc, char** argv) {
  const auto number = [&](int index) { return argc == 4 ? std::atoi(argv[index]) : 0; };
  if (number(1) < 1 || number(2) < 1 || number(3) < 1) {
    std::cout << "Usage: gpujpeg-embed WIDTH HEIGHT FRAMES\n";
    return argc == 2 && g_str_equal(argv[1], "--help") ? 0 : 2;
  }
  gst_init(nullptr, nullptr);
  try {
    run(number(1), number(2), number(3));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "embed: " << error.what() << '\n';
    return 1;
  }
}
