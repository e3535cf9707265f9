// What the encoder and the decoder have in common.
#pragma once

#include <gst/gst.h>

#include <deque>
#include <memory>
#include <mutex>
#include <utility>

#include "handles.hpp"
#include "messages.hpp"
#include "placement.hpp"
#include "raw_video.hpp"
#include "stats.hpp"

namespace gpujpeg::plugin {

class CodecElement {
 public:
  /// Between these two the element has a placement.
  gboolean open();
  gboolean close();

 protected:
  enum : guint {
    backend_property = 1,
    cuda_device_id_property,
    idct_method_property,
    max_in_flight_property,
    stats_property,
    first_own_property
  };

  CodecElement(GstElement* element, Direction direction) noexcept
      : element_(element), direction_(direction) {}

  static void install_properties(GObjectClass* klass);
  void set_property(guint id, const GValue* value, GParamSpec* spec);
  void get_property(guint id, GValue* value, GParamSpec* spec) const;

  GstElement* element() const { return element_; }

  /// For the streaming thread, which runs only while the element is open.
  const Placement& placement() const { return *placement_; }

  /// The raw video that the element can take or give as it is now. Any thread may ask.
  Owned<GstCaps> usable_raw_caps() const;

  /// Shares the CUDA context with a neighbour. False for any other query.
  bool answer_context_query(GstQuery* query) const;

  /// Begins a run, with a codec in a slot for each frame in flight. Empty, with an error posted, if
  /// they cannot be made.
  template <typename Codec, typename Slot>
  std::deque<Slot> start_run() {
    begin_run();
    std::deque<Slot> slots;
    while (slots.size() < depth_) {
      Result<Codec> codec = Codec::create(placement().device);
      if (!codec) {
        post_error(element_, "Could not start", codec.error());
        return {};
      }
      slots.emplace_back(*std::move(codec));
    }
    return slots;
  }

  /// How many frames of this run may be inside the element while upstream makes the next.
  guint frames_held() const { return depth_ > 1 ? depth_ : 0; }

  StreamChoice stream_choice() const {
    return depth_ > 1 ? StreamChoice::of_codec : StreamChoice::of_memory;
  }

  /// Calls `change` with the Stats, under their lock.
  template <typename Change>
  void update_stats(Change change) {
    const std::lock_guard lock(mutex_);
    change(stats_);
  }

 private:
  std::shared_ptr<const Placement> current_placement() const;
  void begin_run();

  GstElement* element_;
  Direction direction_;
  guint depth_ = 1;           // `max-in-flight` as this run found it.
  mutable std::mutex mutex_;  // Guards what follows. Never held while calling another element.
  PlacementSettings settings_;
  int idct_method_ = 0;
  guint max_in_flight_ = 1;
  std::shared_ptr<const Placement> placement_;
  Stats stats_;
};

}  // namespace gpujpeg::plugin
