#pragma once

#include <span>

#include "absl/status/statusor.h"
#include "lib/buckets/mini_bucket_tree.h"

namespace bracket {

// The content-based greedy heuristic (Rollon and Dechter 2010): starting from one group for each
// table that no other covers, it keeps merging the two groups whose separation costs the bound
// most. That cost is a mean over a fixed sample of their other variables' states.
// The tables are dense, and their scopes ascend and contain `variable`.
Partition PartitionByContent(std::span<const TableView> tables, int variable,
                             std::span<const int> domains, const BucketLimits& limits,
                             Relaxation relaxation);

// Partitions every bucket so. It computes the messages as it goes, and so costs about one pass of
// elimination. CANCELLED if stopped first, and RESOURCE_EXHAUSTED if they do not fit.
absl::StatusOr<MiniBucketPlan> PlanByContent(const FactorGraph& graph, const BucketLimits& limits,
                                             Relaxation relaxation, const Resources& resources);

}  // namespace bracket
