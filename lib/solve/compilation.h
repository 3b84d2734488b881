#pragma once

#include "lib/solve/heuristic_cache.h"

namespace bracket {

// One call that builds a query's tables without solving it, within the query's limits.
class Compilation {
 public:
  Compilation(const CompiledModel& model, Query query, const Stop& stop);

  // With `grow`, the tables of `auto` are made as large as the limits allow.
  HeuristicCache::Result Run(bool grow);
  HeuristicSummary Summary(const Heuristic& heuristic) const;
  // Tells the time limit from the caller's stop.
  absl::Status Explain(const absl::Status& status) const;

  const Resources& resources() const { return resources_; }

 private:
  HeuristicCache::Result Grow(std::shared_ptr<const Heuristic> heuristic);

  const CompiledModel& model_;
  Query query_;
  const Stop stop_;
  Workers workers_;
  const Resources resources_;
};

}  // namespace bracket
