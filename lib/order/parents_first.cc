#include "lib/order/parents_first.h"

#include <cmath>

#include "lib/kernel/slice.h"

namespace bracket {
namespace {

// Judged by the first and the last row, since a mistake costs only time.
bool LooksLikeChild(const Factor& factor, std::span<const int> domains, int variable) {
  const AxisSplit split = SplitAt(factor.scope, domains, variable);
  for (const int64_t start :
       {int64_t{0}, std::ssize(factor.log_values) - 1 - (split.size - 1) * split.inner}) {
    double sum = 0;
    for (int state = 0; state < split.size; ++state)
      sum += std::exp(factor.log_values[start + state * split.inner]);
    if (std::abs(sum - 1) > 1e-4) return false;
  }
  return true;
}

}  // namespace

std::vector<int> ParentsFirst(const FactorGraph& graph) {
  std::vector<const Scope*> families(graph.domains.size());
  for (const Factor& factor : graph.factors) {
    if (factor.scope.size() < 2) continue;
    for (const int child : {factor.scope.back(), factor.scope.front()}) {
      if (families[child] != nullptr || !LooksLikeChild(factor, graph.domains, child)) continue;
      families[child] = &factor.scope;
      break;
    }
  }
  std::vector<int> order;
  std::vector<bool> seen(graph.domains.size());
  std::vector<std::pair<int, size_t>> path;  // variables, and how many of their family are done
  for (int start = 0; start < graph.variable_count(); ++start) {
    if (!seen[start]) path.emplace_back(start, 0);
    while (!path.empty()) {
      const auto [variable, done] = path.back();
      seen[variable] = true;
      ++path.back().second;
      if (families[variable] == nullptr || done == families[variable]->size()) {
        order.push_back(variable);
        path.pop_back();
      } else if (const int parent = (*families[variable])[done]; !seen[parent]) {
        path.emplace_back(parent, 0);
      }
    }
  }
  return order;
}

}  // namespace bracket
