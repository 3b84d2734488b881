#pragma once

#include <functional>

#include "lib/solve/job.h"

namespace bracket {

// Hears of a sub-solve's progress, one call at a time. Either may be empty.
struct SubListener {
  // The assignment is empty for a sum.
  std::function<void(double log_lower, const Assignment& assignment)> on_lower;
  std::function<void(double log_upper)> on_upper;
};

// Answers another query as a step of `job`: under `auto`, with the job's seed and resources, for at
// most `seconds`. The query must be valid, with its evidence sorted. Its nodes count as the job's.
// Its objective is by default the model's graph, helpers included.
//
// A solved answer has its upper bound moved down to the lower one, by up to a Board::Tolerance of
// its own size, which may be too much for a caller that shifts it. The listener never hears that.
Answer SubSolve(const Job& job, const CompiledModel& model, Query query, double seconds,
                const SubListener& listener = {},
                const std::optional<Objective>& objective = std::nullopt);

// The same on a model that is made for this one query.
Answer SubSolve(const Job& job, FactorGraph graph, Query query, double seconds,
                const SubListener& listener = {});

}  // namespace bracket
