#pragma once

#include <algorithm>
#include <cmath>

#include "lib/model/factor_graph.h"

namespace bracket {

// Chooses the floors of a depth-first search that is run again and again, each time a little lower.
// A run that finds nothing above its floor lowers the upper bound, so the search visits nodes in
// about best-first order with no frontier to store. Floors are spaced so that the work of each run
// is a few times the last one's.
class Deepening {
 public:
  // The next floor, for a search that has proved `upper` and need not look below `target`.
  double NextFloor(double upper, double target) {
    if (step_ == 0) step_ = std::min(upper - target, 10 + std::abs(upper) / 10) / 32;
    // A last run to the target is better than two.
    return upper - target < 1.5 * step_ ? target : upper - step_;
  }

  // Records the work of the run that has just finished.
  void Finished(double work) {
    constexpr double kNoise = 2e4;  // smaller runs say little about the slope
    const double growth = std::log((work + kNoise) / (last_work_ + kNoise));
    step_ *= std::clamp(std::log(kGrowth) / std::max(growth, 1e-3), 0.5, 1.6);
    last_work_ = work;
  }

  // The work of a run down to `target`, by the growth so far.
  double Forecast(double upper, double target) const {
    if (last_work_ == 0 || step_ == 0) return kInfinity;
    return last_work_ * std::pow(kGrowth, (upper - target) / step_);
  }

 private:
  static constexpr double kGrowth = 3.5;

  double step_ = 0;
  double last_work_ = 0;
};

}  // namespace bracket
