// What the encoder and the decoder have in common.
#pragma once

#include <gst/gst.h>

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

  /// The state of a new run, made from a new codec. Null, with an error posted, if there is none.
  template <typename Codec, typename State, typename... Rest>
  std::unique_ptr<State> start_run(Rest... rest) {
    Result<Codec> codec = Codec::create(placement().device);
    if (!codec) {
      post_error(element_, "Could not start", codec.error());
      return nullptr;
    }
    reset_stats();
    return std::make_unique<State>(State{*std::move(codec), std::move(rest)...});
  }

  /// Calls `change` with the Stats, under their lock.
  template <typename Change>
  void update_stats(Change change) {
    const std::lock_guard lock(mutex_);
    change(stats_);
  }

 private:
  std::shared_ptr<const Placement> current_placement() const;
  void reset_stats();

  GstElement* element_;
  Direction direction_;
  mutable std::mutex mutex_;  // Guards what follows. Never held while calling another element.
  PlacementSettings settings_;
  int idct_method_ = 0;
  std::shared_ptr<const Placement> placement_;
  Stats stats_;
};

}  // namespace gpujpeg::plugin
