#include "rtsp_pads.hpp"

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace gpujpeg::pipelines {
namespace {

/// A server may announce a stream and then refuse to set it up.
constexpr std::chrono::seconds patience{1};

class MissingPads {
 public:
  void count(int change) {
    const std::lock_guard lock(mutex_);
    count_ += change;
    has_changed_.notify_all();
  }

  void wait() {
    std::unique_lock lock(mutex_);
    has_changed_.wait_for(lock, patience, [this] { return count_ <= 0; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable has_changed_;
  int count_ = 0;
};

}  // namespace

void await_all_pads(GstElement* rtspsrc) {
  auto* const missing = new MissingPads;
  g_object_set_data_full(G_OBJECT(rtspsrc), "gpujpeg-missing-pads", missing,
                         [](gpointer unused) { delete static_cast<MissingPads*>(unused); });
  const auto on_stream = [](GstElement*, guint, GstCaps*, MissingPads* pads) -> gboolean {
    pads->count(+1);
    return TRUE;
  };
  const auto on_pad = [](GstElement*, GstPad*, MissingPads* pads) { pads->count(-1); };
  const auto on_last_pad = [](GstElement*, MissingPads* pads) { pads->wait(); };
  g_signal_connect(rtspsrc, "select-stream", G_CALLBACK(+on_stream), missing);
  g_signal_connect_after(rtspsrc, "pad-added", G_CALLBACK(+on_pad), missing);
  g_signal_connect(rtspsrc, "no-more-pads", G_CALLBACK(+on_last_pad), missing);
}

}  // namespace gpujpeg::pipelines
