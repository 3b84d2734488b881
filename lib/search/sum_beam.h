#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "lib/buckets/mini_bucket_tree.h"
#include "lib/buckets/sum/evaluator.h"

namespace bracket {

struct SumBeamOptions {
  int64_t width = 1;  // the most partial assignments that a step keeps
  // Besides, steps may drop partial assignments whose bounds add up to this, over all steps.
  double log_negligible = kLogZero;
  bool marginals = false;
  bool assignment = false;
};

struct SumBeamResult {
  PartialSum kept;                // exact, over the assignments that were never dropped
  double log_dropped = kLogZero;  // an upper bound on the sum over all others
  Assignment assignment;          // if asked for and there is one: a heavy one among the kept
  int64_t nodes = 0;
};

// Search for Z that assigns the tree's variables from the root down. At each depth it expands the
// partial assignments of the largest bounds, and merges those that agree on all that still matters.
// It never visits a zero that the tree knows of, and where the mass is concentrated the dropped
// part becomes negligible long before the search is exhaustive.
//
// The tree is an upper bound on Z. RESOURCE_EXHAUSTED or CANCELLED if the search cannot end.
absl::StatusOr<SumBeamResult> SumByBeam(const MiniBucketTree& tree, const SumBeamOptions& options,
                                        const Resources& resources);

}  // namespace bracket
