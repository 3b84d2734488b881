#pragma once

#include <numeric>
#include <vector>

#include "lib/solve/query.h"

namespace bracket {

// The variables whose marginals a query wants, of a model that has `count`: none unless it is mar.
inline std::vector<int> WantedVariables(const Query& query, int count) {
  if (query.task != Task::kMar) return {};
  if (!query.variables.empty()) return query.variables;
  std::vector<int> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

}  // namespace bracket
