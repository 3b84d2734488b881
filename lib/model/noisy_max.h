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

// Its parents and then its child.
Scope ScopeOf(const NoisyMax& node);

// The child's state that has `rank` weaker ones. It also turns a state into its rank.
inline int StateOfRank(const NoisyMax& node, int rank) {
  return node.first_is_strongest ? static_cast<int>(node.leak.size()) - 1 - rank : rank;
}

// What parent number `parent` of the node draws when it is in `state`.
inline std::span<const double> DrawOf(const NoisyMax& node, int parent, int state) {
  return std::span(node.causes[parent]).subspan(state * node.leak.size(), node.leak.size());
}

// The probability that `draw` gives a state weaker than the one of `rank`.
double MassBelow(const NoisyMax& node, std::span<const double> draw, int rank);

// The entry of the node's table where `assignment` falls.
double LogProbability(const NoisyMax& node, std::span<const int> assignment);

// The node's whole table, over its parents and then its child. The caller checks that it fits.
Factor Expand(const NoisyMax& node, std::span<const int> domains);

}  // namespace bracket
