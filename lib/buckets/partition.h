#pragma once

#include <limits>
#include <span>
#include <vector>

#include "lib/model/factor_graph.h"

namespace bracket {

// What one mini-bucket may hold. A single table that is wider gets one of its own, which it shares
// only with tables that it covers.
struct BucketLimits {
  int variables = std::numeric_limits<int>::max();  // the i-bound
  int functions = std::numeric_limits<int>::max();  // the m-bound
  double entries = kInfinity;                       // of the joint table

  bool Allow(std::span<const int> scope, std::span<const int> domains) const {
    return scope.size() <= variables && TableSize(scope, domains) <= entries;
  }
};

// Groups of indices into a list of tables.
using Partition = std::vector<std::vector<int>>;

// The scope-based heuristic: widest first, each table joins the first group that can take it.
// Scopes ascend.
Partition PartitionByScope(std::span<const std::span<const int>> scopes,
                           std::span<const int> domains, const BucketLimits& limits);

}  // namespace bracket
