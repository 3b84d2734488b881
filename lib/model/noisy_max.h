#pragma once

#include <span>
#include <vector>

#include "lib/model/factor_graph.h"

namespace bracket {

// P(child | parents) in factored form. Each parent, and the leak, draws a state of the child
// independently, and the child takes the strongest one drawn. Noisy-OR is the binary case.
struct NoisyMax {
  int child = 0;
  Scope parents;
  // For each parent and each of its states, a distribution over the child's states, which are
  // fastest. These are probabilities, not logs.
  std::vector<std::vector<double>> causes;
  std::vector<double> leak;
  bool first_is_strongest = false;  // otherwise the last state is
};

// The node's whole table, over its parents and then its child. The caller checks that it fits.
Factor Expand(const NoisyMax& node, std::span<const int> domains);

}  // namespace bracket
