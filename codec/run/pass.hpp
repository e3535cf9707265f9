// Takes some items through one lane, try after try, until each has finished or been handed over.
#pragma once

#include <functional>
#include <span>

#include "codec/failure.hpp"
#include "codec/run/engine.hpp"

namespace gpujpeg::run {

/// For one thread at a time. Nothing is thrown: a fault becomes the status of the items that it
/// strikes.
template <typename Item>
class Pass {
 public:
  /// Takes over an item that needs slow work on the host, so that the others need not wait.
  /// It must not throw.
  using HandOver = std::function<void(Item&)>;

  /// Starts the items. Without `hand_over`, the pass does slow work itself. It keeps the permit
  /// for as long as the lane.
  [[gnu::hot]] Pass(Engine<Item>& engine, std::span<Item> items, const detail::Order& order,
                    HandOver hand_over = {}, typename Engine<Item>::Permit permit = {})
      : backend_(engine.backend()), hand_over_(std::move(hand_over)) {
    const Status borrowed = guarded([&]() -> Status {
      workspace_ = engine.borrow(items.size());
      return success;
    });
    if (!borrowed) {
      for (Item& item : items) item.finish(borrowed);
      return;
    }
    permit_ = std::move(permit);
    std::ranges::transform(items, workspace_->items.begin(), [](Item& item) { return &item; });
    with_lane([&] { start(order); });
  }

  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;
  [[gnu::hot]] ~Pass() { finish(); }

  /// Goes on as far as it can without waiting.
  void poll() {
    with_lane([&] {
      if (workspace_->lane->is_ready()) advance();
    });
  }

  void finish() {
    while (workspace_) with_lane([&] { advance(); });
  }

 private:
  using Job = typename Item::Job;

  // Runs `work`, and gives the lane back once no job is left in it. A fault finishes every item.
  template <typename Work>
  [[gnu::hot]] void with_lane(const Work& work) {
    if (!workspace_) return;
    const Status status = guarded([&]() -> Status {
      work();
      return success;
    });
    if (!status)
      for_each_item([&](Item& /*item*/, Job& /*job*/) -> Result<bool> { return status.error(); });
    if (status && !workspace_->started.empty()) return;
    workspace_.reset();
    permit_.reset();
  }

  // visit(item, job) returns whether the item has finished. An error finishes it too.
  template <typename Visit>
  [[gnu::hot]] void for_each_item(const Visit& visit) {
    for (std::size_t at = 0; at < workspace_->items.size(); ++at) {
      Item*& item = workspace_->items[at];
      if (item == nullptr) continue;
      const Status status = guarded([&]() -> Status {
        const Result<bool> is_finished = visit(*item, workspace_->jobs[at]);
        if (!is_finished) return is_finished.error();
        if (*is_finished) std::exchange(item, nullptr)->finish(success);
        return success;
      });
      if (!status) std::exchange(item, nullptr)->finish(status);
    }
  }

  [[gnu::hot]] void start(const detail::Order& order) {
    workspace_->started.clear();
    for_each_item([&](Item& item, Job& job) -> Result<bool> {
      GPUJPEG_TRY(item.plan(backend_, job));
      if (item.needs_host() && hand_over_) {
        workspace_->items[&job - workspace_->jobs.data()] = nullptr;
        hand_over_(item);
        return false;
      }
      if (item.needs_host()) GPUJPEG_TRY(item.work_on_host(job));
      workspace_->started.push_back(&job);
      return false;
    });
    if (!workspace_->started.empty()) workspace_->lane->start(workspace_->started, order);
  }

  // A later try needs no Order, since the first has already waited for the caller's stream.
  [[gnu::hot]] void advance() {
    if (!workspace_->lane->advance()) return;
    for_each_item([&](Item& item, Job& job) { return item.take_outcome(backend_, job); });
    start({});
  }

  const detail::DeviceBackend& backend_;
  HandOver hand_over_;
  typename Engine<Item>::Permit permit_;
  typename Engine<Item>::Lease workspace_;  // Null once the pass has finished.
};

}  // namespace gpujpeg::run
