#pragma once

#include <cstdint>

#include "lib/runtime/stop.h"

namespace bracket::ordering {

// Counts work in steps of roughly a nanosecond, and polls a stop token as they pass. A function
// that takes an Effort returns early once it is stopped, and its result is then meaningless unless
// its contract says otherwise.
class Effort {
 public:
  Effort() = default;  // never stops
  explicit Effort(const Stop& stop) : stop_(&stop) {}

  // Returns whether to go on.
  bool Spend(int64_t steps) {
    spent_ += steps;
    if (spent_ >= next_poll_) {
      next_poll_ = spent_ + kPollSteps;
      stopped_ = stop_ != nullptr && stop_->Reached();
    }
    return !stopped_;
  }

  int64_t spent() const { return spent_; }
  bool stopped() const { return stopped_; }

 private:
  static constexpr int64_t kPollSteps = 100'000;

  const Stop* stop_ = nullptr;
  int64_t spent_ = 0;
  int64_t next_poll_ = kPollSteps;
  bool stopped_ = false;
};

}  // namespace bracket::ordering
