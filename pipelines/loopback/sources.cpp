#include "sources.hpp"

#include <gst/app/gstappsink.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace gpujpeg::loopback {
namespace {

std::vector<std::string> ending_in_appsink(std::vector<std::string> words) {
  words.insert(words.end(), {"!", "appsink", "name=frames", "sync=false", "max-buffers=2"});
  return words;
}

}  // namespace

Capture::Capture(std::vector<std::string> source)
    : pipeline_(ending_in_appsink(std::move(source))) {
  pipeline_.set_state(GST_STATE_PLAYING);
}

Frame Capture::next() {
  auto* sink = GST_APP_SINK(pipeline_.element("frames"));
  while (true) {
    Frame frame(gst_app_sink_try_pull_sample(sink, 100 * GST_MSECOND));
    pipeline_.check();
    if (frame || gst_app_sink_is_eos(sink)) return frame;
  }
}

Panorama::Panorama(Frame picture) : picture_(std::move(picture)), pool_(gst_buffer_pool_new()) {
  GstStructure* config = gst_buffer_pool_get_config(pool_.get());
  gst_buffer_pool_config_set_params(config, nullptr, info_of(picture_).size, 0, 0);
  gst_buffer_pool_set_config(pool_.get(), config);
  gst_buffer_pool_set_active(pool_.get(), TRUE);
}

Panorama::~Panorama() {
  if (pool_) gst_buffer_pool_set_active(pool_.get(), FALSE);
}

Frame Panorama::frame(int number) const {
  GstBuffer* buffer = nullptr;
  if (gst_buffer_pool_acquire_buffer(pool_.get(), &buffer, nullptr) != GST_FLOW_OK) {
    throw std::runtime_error("cannot allocate a frame");
  }
  Frame frame = make_frame(buffer, info_of(picture_));
  const MappedFrame from(picture_);
  const MappedFrame to(frame, GST_MAP_WRITE);
  for (int plane = 0; plane < from.planes(); ++plane) {
    const int step = plane == 0 ? 2 * number : number;
    for (int y = 0; y < from.rows(plane); ++y) {
      const auto row = from.row(plane, (y + step) % from.rows(plane));
      std::ranges::rotate_copy(row, row.begin() + 3 * step % std::ssize(row),
                               to.row(plane, y).begin());
    }
  }
  return frame;
}

}  // namespace gpujpeg::loopback
