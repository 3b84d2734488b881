#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "lib/buckets/mini_bucket_tree.h"

namespace bracket {

// How a split cluster eliminates a variable outside its first mini-cluster, which sums.
enum class Elimination {
  kMax,   // upper bounds
  kMin,   // lower bounds
  kMean,  // estimates
};

// The upward pass of mini-clustering (Mateescu, Dechter and Kask 2002) on the bucket tree, which is
// mini-bucket elimination. Errors are those of MiniBucketTree::Build.
absl::StatusOr<MiniBucketTree::Pointer> MiniClustersUp(std::shared_ptr<const FactorGraph> graph,
                                                       MiniBucketPlan plan, Elimination elimination,
                                                       const Resources& resources);

struct ClusterBeliefs {
  // For each variable and state, the log of the total weight with that state, or a bound or an
  // estimate of it. Only the variable's connected component counts.
  std::vector<std::vector<double>> log_joint;
  int width = 0;      // the variables of the largest mini-cluster
  bool exact = true;  // no cluster was split, in either pass
};

struct MiniClusterOptions {
  Elimination elimination = Elimination::kMax;  // as in the upward pass
  BucketLimits limits;
  bool by_content = false;
};

// The downward pass. It holds about one message for each branch on the way from the root, and is
// RESOURCE_EXHAUSTED if those outgrow the budget. CANCELLED if stopped first.
absl::StatusOr<ClusterBeliefs> MiniClustersDown(const MiniBucketTree& up,
                                                const MiniClusterOptions& options,
                                                const Resources& resources);

}  // namespace bracket
