#pragma once

#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/buckets/conditional_sums.h"
#include "lib/buckets/mini_bucket_tree.h"
#include "lib/solve/mmap/problem.h"

namespace bracket {

// The most table entries of one conditional sum for which ConditionalSums is used. A wider one is
// left to the schedule for Z, which slices it and bounds it on the way.
inline constexpr double kWidestConditionalSum = 5e7;

// Mini-buckets for marginal MAP. Their bound holds along any order, because moving a maximum inside
// a sum only raises it. It can be exact only along a constrained one, and search needs that too.
struct MixedTables {
  std::vector<int> order;  // the tree's variable i is the problem's order[i]
  std::shared_ptr<const MiniBucketTree> tree;

  using Planner = absl::FunctionRef<absl::StatusOr<MiniBucketPlan>(const FactorGraph& ordered)>;
  // kSumMax gives the lecture's MBE-map, and kHolder weighted mini-buckets with moment matching.
  // The bound goes to the board.
  static absl::StatusOr<MixedTables> Build(const MixedProblem& problem, std::vector<int> order,
                                           Planner planner, Relaxation relaxation);

  // A promising assignment of the problem's variables, which goes to the board with its own weight
  // or, if `exact`, with the tables' bound.
  Assignment Decode(const MixedProblem& problem, bool exact) const;
  // On the tree's graph, along the problem's `conditional` order. Null if that is too wide.
  std::unique_ptr<ConditionalSums> MakeSums(const MixedProblem& problem,
                                            const Order& conditional) const;
};

// The variables of `order` that are summed.
std::vector<int> SummedIn(const std::vector<int>& order, const MixedProblem& problem);

}  // namespace bracket
