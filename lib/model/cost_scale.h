#pragma once

#include <cstdint>

#include "lib/model/model.h"

namespace bracket {

// The totals that a cost network can have, and what a log weight that was computed in doubles
// proves about them. Every total is the least one plus a whole number of steps.
class CostScale {
 public:
  // The model has costs, and must outlive this object.
  explicit CostScale(const Model& model);

  // The total with every table at its least. Costs::kForbidden if that does not beat the bound.
  int64_t least() const { return least_; }
  int64_t step() const { return step_; }
  // The difference in log weight between neighbouring totals.
  double log_step() const { return -costs_.LogWeight(step_); }
  // Whether the bound rules out anything that the model's logs allow.
  bool binds() const { return binds_; }

  // The size of the terms that add up, and may cancel, to a log weight of about this much.
  double Magnitude(double log_weight) const;
  // The most that a computed log weight of about this size is off.
  double Noise(double log_weight) const;
  // Whether neighbouring totals can be told apart there.
  bool Resolves(double log_weight) const { return 4 * Noise(log_weight) < log_step(); }
  // A total that nothing undercuts whose computed log weight is at most `log_upper`.
  // Costs::kForbidden if no such total beats the bound.
  int64_t LeastTotalUnder(double log_upper) const;
  // The log weight of the first total that does not beat the bound.
  double LogCutoff() const;

 private:
  const Costs& costs_;
  const int64_t least_;
  const bool binds_;
  int64_t step_ = 1;
  double magnitude_ = 0;  // of the terms that may cancel in a total, in nats
};

}  // namespace bracket
