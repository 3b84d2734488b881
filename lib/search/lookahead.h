#pragma once

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "lib/buckets/bucket_errors.h"
#include "lib/kernel/contraction.h"
#include "lib/search/search_space.h"

namespace bracket {

struct LookaheadOptions {
  int depth = 0;
  double epsilon = 0;  // a bucket whose mean error is no larger is irrelevant
  bool full = false;   // keep the irrelevant variables too

  friend bool operator==(const LookaheadOptions&, const LookaheadOptions&) = default;
};

// Depth-d look-ahead (Dechter, Kask, Lam and Larrosa 2016): a lower bound on the cost of a
// subproblem, which is the least cost of the variables in its top d levels. Each variable's minimal
// pruned subtree is solved by elimination, from a plan made here. Immutable.
class Lookahead {
 public:
  // `errors` may be null for full subtrees. RESOURCE_EXHAUSTED if a subtree is too wide.
  static absl::StatusOr<std::shared_ptr<const Lookahead>> Plan(
      const SearchSpace& space, const std::shared_ptr<const BucketErrors>& errors,
      const LookaheadOptions& options, const Resources& resources);

  const LookaheadOptions& options() const { return options_; }
  // The subtree that starts at `top`, deepest first. It is the part of the parent's look-ahead
  // subtree that hangs from this child, and may be empty.
  const std::vector<int>& Subtree(int top) const { return plans_[top].variables; }
  // About the nanoseconds that Bound takes.
  int64_t Work(int top) const { return plans_[top].work; }
  int64_t bytes() const { return reservation_.bytes(); }

  struct Scratch {
    std::vector<double> values;
    std::vector<const double*> tables;
  };
  // Makes it large enough for Bound.
  void Fit(Scratch& scratch) const;

  // Writes a bound on the subproblem at `top` for each of the `states` of its parent, which must be
  // just below the cursor's path. The subtree must not be empty. A cursor for full subtrees must
  // follow tables everywhere.
  void Bound(int top, int states, const Cursor& cursor, Scratch& scratch, double* bounds) const;

 private:
  // A table at the cursor's offset, or with no slot, a step's result in the scratch space.
  struct Source {
    const double* values;
    int slot;
    int64_t at;      // in the scratch space
    int64_t stride;  // of the parent, for a term
  };
  struct Step {
    Contraction contraction;
    std::vector<Source> inputs;
    int64_t at;
  };
  struct SubtreePlan {
    std::vector<int> variables;
    const BucketError* error = nullptr;  // set if its table is all that is needed
    int64_t error_stride = 0;
    std::vector<Step> steps;
    std::vector<Source> sent;    // the messages that leave the subtree
    std::vector<Source> solved;  // what they would be if it were solved whole
    int64_t work = 0;
  };

  // False if a table would be too large.
  bool PlanSteps(const SearchSpace& space, int parent, SubtreePlan& plan);

  LookaheadOptions options_;
  std::shared_ptr<const BucketErrors> errors_;
  std::span<const int> domains_;
  std::vector<SubtreePlan> plans_;
  int64_t scratch_entries_ = 0;
  size_t most_inputs_ = 0;
  Reservation reservation_;
};

}  // namespace bracket
