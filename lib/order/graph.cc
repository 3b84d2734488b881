#include "lib/order/graph.h"

#include <cmath>
#include <numeric>

namespace bracket::ordering {

std::vector<Weight> WeightsOf(std::span<const int> domains) {
  std::vector<Weight> weights(domains.size());
  for (int i = 0; i < domains.size(); ++i) {
    const bool repeated = i > 0 && domains[i] == domains[i - 1];
    weights[i] = repeated ? weights[i - 1] : std::llround(std::log2(domains[i]) * kOneBit);
  }
  return weights;
}

Graph::Graph(std::vector<Weight> weights, std::span<const Edge> edges, Effort& effort)
    : weights_(std::move(weights)), starts_(weights_.size() + 1) {
  for (const auto& [a, b] : edges) {
    ++starts_[a];
    ++starts_[b];
    if (!effort.Spend(2)) return;
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  neighbours_.resize(2 * edges.size());
  for (const auto& [a, b] : edges) {
    neighbours_[--starts_[a]] = b;
    neighbours_[--starts_[b]] = a;
    if (!effort.Spend(4)) return;
  }

  std::vector<int> listed_by(size(), -1);
  int64_t kept = 0;
  for (int vertex = 0; vertex < size(); ++vertex) {
    const std::span<const int> repeated = neighbours(vertex);
    starts_[vertex] = kept;
    for (const int other : repeated) {
      neighbours_[kept] = other;
      kept += std::exchange(listed_by[other], vertex) != vertex;
    }
    if (!effort.Spend(8 + 2 * std::ssize(repeated))) return;
  }
  starts_.back() = kept;
  neighbours_.resize(kept);
}

Graph InteractionGraph(const FactorGraph& model, Effort& effort) {
  std::vector<Edge> edges;
  edges.reserve(model.factors.size());
  for (const Factor& factor : model.factors) {
    const Scope& scope = factor.scope;
    for (int i = 1; i < scope.size(); ++i) {
      if (model.domains[scope[i]] == 1) continue;
      for (int j = 0; j < i; ++j) {
        if (model.domains[scope[j]] > 1) edges.emplace_back(scope[i], scope[j]);
      }
    }
    if (!effort.Spend(8 * std::ssize(scope))) return {};
  }
  return {WeightsOf(model.domains), edges, effort};
}

}  // namespace bracket::ordering
