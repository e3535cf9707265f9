// What a decoder or an encoder keeps from run to run: lanes, and threads to drive them.
#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "codec/backend.hpp"
#include "codec/workers.hpp"

namespace gpujpeg::run {

/// A long batch is cut into slices that need up to this much scratch memory, and each driver has
/// one in a lane. That bounds the total, and lets one slice's transfers overlap another's kernels.
inline constexpr std::size_t most_slice_bytes = std::size_t{48} << 20;
inline constexpr std::size_t most_drivers = 8;

/// A shorter batch has smaller slices, so that it still keeps the drivers and the GPU at work.
inline constexpr std::size_t least_slice_bytes = std::size_t{20} << 20;
inline constexpr std::size_t slices_wanted = 3 * most_drivers;

inline constexpr std::size_t most_readers = 16;

/// Any thread may use it.
template <typename Item>
class Engine {
  struct IdleStack;

 public:
  /// A lane, with room for its jobs.
  struct Workspace {
    std::unique_ptr<typename Item::Lane> lane;
    std::vector<Item*> items;                  ///< Null for each that has left.
    std::vector<typename Item::Job> jobs;      ///< One for each item, and maybe more.
    std::vector<typename Item::Job*> started;  ///< Those that the lane has.
    std::unique_ptr<Workspace> below;          ///< The next one down, while this is idle.
  };

  struct GiveBack {
    IdleStack* stack;
    void operator()(Workspace* workspace) const {
      stack->put(std::unique_ptr<Workspace>(workspace));
    }
  };
  using Lease = std::unique_ptr<Workspace, GiveBack>;

  struct CountDown {
    void operator()(std::atomic<std::size_t>* count) const { --*count; }
  };
  using Permit = std::unique_ptr<std::atomic<std::size_t>, CountDown>;

  explicit Engine(std::shared_ptr<detail::DeviceBackend> backend) : backend_(std::move(backend)) {
    borrow(1);  // So that a device that has no lane to give is refused at once.
  }

  const detail::DeviceBackend& backend() const { return *backend_; }

  /// Each drives a lane through a slice.
  Workers& drivers() { return drivers_; }
  /// Each does one item's slow work on the host, and then drives a lane through the rest of it.
  Workers& readers() { return readers_; }

  /// Lanes for one item are kept apart, so that video finds them as it left them.
  [[gnu::hot]] Lease borrow(std::size_t item_count) {
    IdleStack& stack = item_count == 1 ? singles_ : slices_;
    Lease lease(stack.take(*backend_).release(), {&stack});
    lease->items.resize(item_count);
    lease->started.reserve(item_count);
    if (lease->jobs.size() < item_count) lease->jobs.resize(item_count);
    return lease;
  }

  /// A run that drives its own pass keeps a lane until its caller polls or waits, so their number
  /// is limited. Returns null at the limit.
  Permit permit_own_pass() {
    Permit permit(&permits_);
    if (++permits_ > most_permits_) permit.reset();
    return permit;
  }

  /// Readies that many lanes, each for a lone job like this.
  void prepare(const typename Item::Job& job, std::size_t lanes) {
    std::vector<Lease> leases;
    while (leases.size() < lanes) leases.emplace_back(borrow(1))->lane->prepare(job);
    if (lanes > most_permits_) most_permits_ = lanes;
  }

 private:
  // The last one put is the first taken, since its memory is the likeliest to fit.
  struct IdleStack {
    std::mutex mutex;
    std::unique_ptr<Workspace> top;

    std::unique_ptr<Workspace> take(const detail::DeviceBackend& backend) {
      std::unique_lock lock(mutex);
      if (std::unique_ptr<Workspace> workspace = std::move(top)) {
        top = std::move(workspace->below);
        return workspace;
      }
      lock.unlock();
      auto workspace = std::make_unique<Workspace>();
      workspace->lane = Item::make_lane(backend);
      return workspace;
    }

    void put(std::unique_ptr<Workspace> workspace) {
      const std::lock_guard lock(mutex);
      workspace->below = std::move(top);
      top = std::move(workspace);
    }
  };

  static std::size_t reader_count() {
    static const std::size_t cores = std::thread::hardware_concurrency();
    return std::clamp<std::size_t>(cores, 1, most_readers);
  }

  std::shared_ptr<detail::DeviceBackend> backend_;
  IdleStack singles_;
  IdleStack slices_;
  std::atomic<std::size_t> permits_ = 0;
  std::atomic<std::size_t> most_permits_ = 16;
  Workers readers_{"gpujpeg-reader", reader_count()};
  Workers drivers_{"gpujpeg-driver", most_drivers};
};

}  // namespace gpujpeg::run
