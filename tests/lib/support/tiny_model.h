#pragma once

#include <vector>

#include "lib/model/factor_graph.h"

namespace bracket::test {

struct PlainTable {
  Scope scope;
  std::vector<double> values;  // not logs; the last variable is fastest
};

// A model in brief. Aborts if a table does not fit its scope.
//   TinyModel({2, 2}, {{{0}, {0.4, 0.6}}, {{0, 1}, {1, 0, 0.3, 0.7}}})
FactorGraph TinyModel(std::vector<int> domains, const std::vector<PlainTable>& tables);

}  // namespace bracket::test
