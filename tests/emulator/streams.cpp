#include "tests/emulator/streams.hpp"

#include <algorithm>
#include <list>
#include <mutex>
#include <optional>

#include "codec/gpu/context.hpp"
#include "tests/emulator/emulator.hpp"

namespace gpujpeg::emulator {
namespace {

struct Work {
  StreamPoint place;
  std::function<void()> run;
};

// Work runs under the lock, and may wait for another stream's.
std::recursive_mutex work_mutex;
std::list<Work> queued;
std::uint64_t last_serial = 0;

std::list<Work>::iterator first_before(const StreamPoint& point) {
  return std::ranges::find_if(queued, [&](const Work& work) {
    return work.place.stream == point.stream && work.place.serial <= point.serial;
  });
}

}  // namespace

void enqueue(cuda::Stream stream, std::function<void()> work) {
  enter_call();
  const std::lock_guard lock(work_mutex);
  queued.push_back({{stream, ++last_serial}, std::move(work)});
}

void enqueue_launch(cuda::Stream stream, std::function<void()> work) {
  std::optional<gpu::Context::Scope> scope;
  if (stream != cuda::default_stream()) scope.emplace(gpu::Context(nullptr, nullptr));
  enqueue(stream, std::move(work));
}

StreamPoint end_of(cuda::Stream stream) {
  const std::lock_guard lock(work_mutex);
  return {stream, last_serial};
}

bool is_reached(const StreamPoint& point) {
  const std::lock_guard lock(work_mutex);
  return first_before(point) == queued.end();
}

void step_towards(const StreamPoint& point) {
  const std::lock_guard lock(work_mutex);
  const auto next = first_before(point);
  if (next == queued.end()) return;
  const std::function<void()> run = std::move(next->run);
  queued.erase(next);
  run();
}

void run_to(const StreamPoint& point) {
  while (!is_reached(point)) step_towards(point);
}

void run_all() {
  const std::lock_guard lock(work_mutex);
  while (!queued.empty()) step_towards(StreamPoint(queued.front().place));
}

void drop_all_work() {
  const std::lock_guard lock(work_mutex);
  queued.clear();
}

}  // namespace gpujpeg::emulator
