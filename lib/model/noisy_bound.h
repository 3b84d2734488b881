#pragma once

#include <vector>

#include "lib/model/model.h"

namespace bracket {

struct NoisyBoundOptions {
  int levels = 8;  // about the states of a helper, besides those that `exact_at` asks for
  // For each variable, whether each state is still possible. An empty list allows all.
  std::vector<std::vector<bool>> allowed;
  std::vector<Assignment> exact_at;  // where the bound must equal the model
  double most_expanded = 0;  // a node with no more rows than this gets its whole table in any case
};

// Plain factors that bound a model with noisy nodes from above, for maximising. The variables are
// those of GraphForSums, but here the helpers are functions of the user's variables: each allowed
// assignment of positive weight has exactly one extension of positive weight, which is no lighter.
//
// P(y | x) = prod_i a_i * (1 - exp(-sum_i s_i)), where a_i is the chance that draw i is at most y,
// and exp(-s_i) that it is then below y. A chain tracks the sum, rounded down to some levels, and
// each link pays what its term adds to log(1 - exp(-sum)). That is concave, so a sum that was
// rounded down only makes later terms gain too much. With one cause at work there is no error.
struct NoisyBound {
  NoisyBound(const Model& model, const NoisyBoundOptions& options);

  FactorGraph graph;
  bool exact = true;  // nothing was rounded
};

}  // namespace bracket
