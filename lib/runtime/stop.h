#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>

namespace bracket {

using Clock = std::chrono::steady_clock;

inline double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Tells work to end: on request, at a deadline, or when its parent does. Thread-safe.
// A poll reads the clock, so loops poll about every 10 to 1000 microseconds.
class Stop {
 public:
  Stop() = default;
  // `parent` must outlive this object. Any `seconds`, infinity included, is allowed.
  Stop(const Stop& parent, double seconds) : parent_(&parent) {
    constexpr double kYear = 3.2e7;
    const std::chrono::duration<double> span(std::min(seconds, kYear));
    deadline_ = std::min(parent.deadline_,
                         Clock::now() + std::chrono::duration_cast<Clock::duration>(span));
  }

  void Request() { requested_.store(true, std::memory_order_relaxed); }

  // Once true, always true.
  bool Reached() const { return Requested() || Clock::now() >= deadline_; }

  // Whether this or an ancestor was asked to stop, whatever the clock says.
  bool Requested() const {
    return requested_.load(std::memory_order_relaxed) || (parent_ && parent_->Requested());
  }

  double SecondsLeft() const { return -SecondsSince(deadline_); }

 private:
  const Stop* parent_ = nullptr;
  Clock::time_point deadline_ = Clock::time_point::max();
  std::atomic<bool> requested_ = false;
};

}  // namespace bracket
