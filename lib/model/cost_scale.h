#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/numeric/int128.h"
#include "lib/model/model.h"

namespace bracket {

// The totals that a cost network can have, and what a log weight that was computed in doubles
// proves about them. Every total is the sum of the tables' minima plus a whole number of steps.
class CostScale {
 public:
  // The model has costs, and must outlive this object.
  explicit CostScale(const Model& model);

  // Whatever the bound. Costs::kForbidden if some entry is.
  int64_t Total(std::span<const int> assignment) const;
  double LogWeight(int64_t total) const;

  // The least total that is infeasible, or Costs::kForbidden if the tables cannot add up to the
  // bound, which then means nothing.
  int64_t cutoff() const { return cutoff_; }
  bool binds() const { return cutoff_ != Costs::kForbidden; }

  // The difference in log weight between neighbouring totals.
  double log_step() const { return -LogWeight(step_); }
  // The most that rounding moves a computed log weight of about this size.
  double Noise(double log_weight) const;
  // Whether neighbouring totals can be told apart there.
  bool Resolves(double log_weight) const { return 4 * Noise(log_weight) < log_step(); }
  // A total that nothing undercuts whose computed log weight is at most `log_upper`.
  int64_t LeastTotal(double log_upper) const;

 private:
  // The first total that is at least `total`.
  int64_t RoundUp(absl::int128 total) const;

  const Model& model_;
  long double units_per_nat_;
  absl::int128 least_;
  int64_t step_ = 0;
  int64_t cutoff_ = Costs::kForbidden;
  double magnitude_ = 0;  // of the terms that may cancel in a total, in nats
};

}  // namespace bracket
