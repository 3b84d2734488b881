#include "lib/order/pseudo_tree.h"

#include <algorithm>

#include "lib/order/elimination_tree.h"
#include "lib/simplify/reindex.h"

namespace bracket {
namespace {

using ordering::Effort;
using ordering::Graph;

// Joins the first variable of each scope to the others, which gives the same tree as joining all.
Graph BucketGraph(const FactorGraph& model, std::span<const int> positions, Effort& effort) {
  std::vector<ordering::Edge> edges;
  edges.reserve(model.factors.size());
  for (const Factor& factor : model.factors) {
    const auto first = std::min_element(factor.scope.begin(), factor.scope.end(),
                                        [&](int a, int b) { return positions[a] < positions[b]; });
    for (const int variable : factor.scope) {
      if (variable != *first) edges.emplace_back(*first, variable);
    }
  }
  return {ordering::WeightsOf(model.domains), edges, effort};
}

// Adds each variable to the contexts that are set on the paths to it from its earlier neighbours.
void FillContexts(const Graph& graph, std::span<const int> order, std::span<const int> positions,
                  PseudoTree& tree) {
  std::vector<int> set_above(order.size(), -1);  // the nearest ancestor that has a context
  for (auto variable = order.rbegin(); variable != order.rend(); ++variable) {
    const int parent = tree.parent[*variable];
    if (parent >= 0) set_above[*variable] = tree.context[parent] ? parent : set_above[parent];
  }
  for (const int variable : order) {
    if (graph.weight(variable) == 0) continue;
    for (const int start : graph.neighbours(variable)) {
      for (int below = start; below >= 0 && positions[below] < positions[variable];
           below = set_above[below]) {
        std::optional<Scope>& context = tree.context[below];
        if (!context) continue;
        if (!context->empty() && context->back() == variable) break;
        context->push_back(variable);
      }
    }
  }
}

}  // namespace

PseudoTree BuildPseudoTree(const FactorGraph& graph, std::span<const int> order,
                           double context_limit) {
  Effort effort;
  const std::vector<int> positions = PositionsOf(order);
  const Graph buckets = BucketGraph(graph, positions, effort);
  ordering::EliminationTree sizes = ordering::BuildEliminationTree(buckets, order, effort);

  PseudoTree tree{.parent = std::move(sizes.parent)};
  tree.children.resize(order.size());
  tree.context.resize(order.size());
  for (const int variable : order) {
    const int parent = tree.parent[variable];
    (parent < 0 ? tree.roots : tree.children[parent]).push_back(variable);
    if (ordering::Entries(sizes.message[variable]) <= context_limit) {
      tree.context[variable].emplace().reserve(sizes.message[variable] / ordering::kOneBit);
    }
  }
  FillContexts(buckets, order, positions, tree);
  return tree;
}

}  // namespace bracket
