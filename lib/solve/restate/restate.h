#pragma once

#include "lib/solve/job.h"

namespace bracket {

// Algorithms see only factors and evidence. This answers a query on the user's own model, by
// restating it for them where it has likelihoods, helper variables or a bound on costs.
Runner RunQuery;

// The rest is for this folder.

// The MPE of a model that plain factors only bound from above.
Runner RunRelaxedMpe;
// pr, mar and mmap of a cost network.
Runner RunCostSum;

// Runs the query's own algorithm on `model`, which has the job's variables first, takes in the
// likelihoods, and may have helpers. Without `model`, on the job's graph times the likelihoods.
absl::StatusOr<StopReason> RunRestated(const Job& job, std::optional<Model> model = std::nullopt);

FactorGraph WithLikelihoods(FactorGraph graph, const Query& query);

// After the board has had a report, running out of memory is a reason to stop and not an error.
StopReason AsStopReason(const absl::StatusOr<StopReason>& reason);

}  // namespace bracket
