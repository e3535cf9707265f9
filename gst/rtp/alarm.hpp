// A thread that calls back at a set time.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace gpujpeg::plugin {

class Alarm {
 public:
  using Clock = std::chrono::steady_clock;

  /// `ring` must not throw, and may call ring_by().
  explicit Alarm(std::function<void()> ring) : ring_(std::move(ring)), thread_([this] { run(); }) {}

  /// Waits for a ring that has begun.
  ~Alarm() {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    lock.unlock();
    changed_.notify_one();
    thread_.join();
  }

  /// It rings once, at the earliest time asked for. So putting a deadline off wakes no thread.
  void ring_by(Clock::time_point time) {
    const std::lock_guard lock(mutex_);
    if (time >= time_) return;
    time_ = time;
    changed_.notify_one();
  }

 private:
  static constexpr Clock::time_point never = Clock::time_point::max();

  void run() {
    for (std::unique_lock lock(mutex_); !stopping_;) {
      if (time_ == never) {
        changed_.wait(lock);
      } else if (const Clock::time_point time = time_; Clock::now() < time) {
        changed_.wait_until(lock, time);
      } else {
        time_ = never;
        lock.unlock();
        ring_();
        lock.lock();
      }
    }
  }

  std::function<void()> ring_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Clock::time_point time_ = never;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace gpujpeg::plugin
