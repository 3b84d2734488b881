#pragma once

#include <memory>
#include <vector>

#include "lib/buckets/conditional_sums.h"
#include "lib/runtime/random.h"

namespace bracket {

// Local search for marginal MAP, which values each change of one maximised variable by the exact
// conditional sum. It climbs from each better start that it is given, and in between anneals from
// its best assignment in runs of growing length.
class SumAnnealer {
 public:
  SumAnnealer(std::unique_ptr<ConditionalSums> sums, uint64_t seed);

  // Values an assignment, and goes on from it if it is the best so far. The states of summed
  // variables are ignored.
  void Offer(const Assignment& assignment, const Resources& resources);
  // Searches until `slice`, or until it has a better assignment. Returns whether it has.
  bool Run(const Stop& slice, const Resources& resources);

  const Assignment& best() const { return best_; }
  // Zero weight until it has been offered a possible assignment.
  double log_best() const { return log_best_; }

 private:
  // These are false once the job's stop has come.
  bool Visit(int variable, const Resources& resources);
  bool EndSweep(const Resources& resources);
  bool MoveTo(const Assignment& assignment, const Resources& resources);

  const std::unique_ptr<ConditionalSums> sums_;
  Random random_;
  Assignment best_;
  double log_best_ = kLogZero;
  double log_now_ = kLogZero;
  size_t next_ = 0;     // among the maximised variables
  bool moved_ = false;  // in this sweep
  int runs_ = 0;
  int64_t warm_sweeps_ = 0;  // left in this run, which then climbs
  double temperature_ = 0;
  double cooling_ = 1;
  std::vector<double> losses_;  // of the changes that this sweep of climbing has refused
};

}  // namespace bracket
