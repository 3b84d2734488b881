#include "lib/model/noisy_max.h"

#include <algorithm>
#include <cmath>

namespace bracket {
namespace {

// The logs of the chances that the strongest draw so far is some one state, and that it is weaker.
// Adding a draw subtracts nothing, so the smallest probabilities keep their precision.
struct Strongest {
  double log_at = kLogZero;
  double log_below = 0;

  Strongest With(const NoisyMax& node, std::span<const double> draw, int state) const {
    const double below = MassBelow(node, draw, StateOfRank(node, state));
    const double stays = log_at + std::log(below + draw[state]);
    const double rises = log_below + std::log(draw[state]);
    const double most = std::max(stays, rises);
    return {most == kLogZero ? most : most + std::log1p(std::exp(std::min(stays, rises) - most)),
            log_below + std::log(below)};
  }
};

// Fills in the entries for one state of the child, given the parents before `parent`.
void FillExpansion(const NoisyMax& node, int state, int parent, Strongest so_far, size_t row,
                   std::vector<double>& logs) {
  // Parents of one state take no recursion, since there may be any number of them.
  for (; parent < node.parents.size() && node.causes[parent].size() == node.leak.size(); ++parent)
    so_far = so_far.With(node, node.causes[parent], state);
  if (parent == node.parents.size()) {
    logs[row * node.leak.size() + state] = so_far.log_at;
    return;
  }
  const size_t size = node.causes[parent].size() / node.leak.size();
  for (int cause = 0; cause < size; ++cause) {
    FillExpansion(node, state, parent + 1, so_far.With(node, DrawOf(node, parent, cause), state),
                  row * size + cause, logs);
  }
}

}  // namespace

Scope ScopeOf(const NoisyMax& node) {
  Scope scope = node.parents;
  scope.push_back(node.child);
  return scope;
}

double MassBelow(const NoisyMax& node, std::span<const double> draw, int rank) {
  double mass = 0;
  for (int weaker = 0; weaker < rank; ++weaker) mass += draw[StateOfRank(node, weaker)];
  return mass;
}

double LogProbability(const NoisyMax& node, std::span<const int> assignment) {
  const int state = assignment[node.child];
  Strongest so_far = Strongest().With(node, node.leak, state);
  for (int parent = 0; parent < node.parents.size(); ++parent)
    so_far = so_far.With(node, DrawOf(node, parent, assignment[node.parents[parent]]), state);
  return so_far.log_at;
}

Factor Expand(const NoisyMax& node, std::span<const int> domains) {
  Factor table{ScopeOf(node)};
  table.log_values.resize(static_cast<size_t>(TableSize(table.scope, domains)));
  for (int state = 0; state < node.leak.size(); ++state)
    FillExpansion(node, state, 0, Strongest().With(node, node.leak, state), 0, table.log_values);
  return table;
}

}  // namespace bracket
