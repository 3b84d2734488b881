#pragma once

#include <algorithm>
#include <span>

#include "lib/kernel/eliminate.h"

namespace bracket {

// Adds to `sums` a dense table's entry for each state of `variable`, with the others as assigned.
inline void AddSlice(const TableView& table, std::span<const int> domains,
                     std::span<const int> assignment, int variable, std::span<double> sums) {
  int64_t offset = 0;
  int64_t stride = 0;
  for (const int other : table.scope) {
    offset = offset * domains[other] + (other == variable ? 0 : assignment[other]);
    stride = other == variable ? 1 : stride * domains[other];
  }
  for (double& sum : sums) {
    sum += table.values[offset];
    offset += stride;
  }
}

inline int ArgMax(std::span<const double> values) {
  return static_cast<int>(std::max_element(values.begin(), values.end()) - values.begin());
}

// A dense table seen as [outer][size][inner] around one of its variables.
struct AxisSplit {
  int64_t outer = 1;
  int size = 1;
  int64_t inner = 1;
};

inline AxisSplit SplitAt(std::span<const int> scope, std::span<const int> domains, int variable) {
  AxisSplit split;
  bool passed = false;
  for (const int other : scope) {
    if (other == variable) {
      split.size = domains[other];
      passed = true;
    } else {
      (passed ? split.inner : split.outer) *= domains[other];
    }
  }
  return split;
}

}  // namespace bracket
