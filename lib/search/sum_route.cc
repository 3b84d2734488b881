#include "lib/search/sum_route.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "lib/order/pseudo_tree.h"

namespace bracket {
namespace {

// Small subtrees first, so that few variables wait for a later one.
std::vector<int> DepthFirst(const MiniBucketTree& tree, bool all) {
  const int count = tree.graph().variable_count();
  std::vector<int> identity(count);
  std::iota(identity.begin(), identity.end(), 0);
  PseudoTree shape = BuildPseudoTree(tree.graph(), identity, 0);
  std::vector<int> sizes(count, 1);
  std::vector<bool> searched(count, all);
  for (int variable = 0; variable < count; ++variable) {
    if (tree.plan().BucketSize(variable) > 1) searched[variable] = true;
    if (const int parent = shape.parent[variable]; parent >= 0) {
      sizes[parent] += sizes[variable];
      if (searched[variable]) searched[parent] = true;
    }
  }
  std::vector<int> order;
  for (std::vector<int> stack = shape.roots; !stack.empty();) {
    const int variable = stack.back();
    stack.pop_back();
    if (!searched[variable]) continue;
    order.push_back(variable);
    std::vector<int>& children = shape.children[variable];
    std::sort(children.begin(), children.end(), [&](int a, int b) { return sizes[a] > sizes[b]; });
    stack.insert(stack.end(), children.begin(), children.end());
  }
  return order;
}

}  // namespace

std::optional<SumRoute> SumRoute::Make(const MiniBucketTree& tree, bool all, const Stop& stop) {
  const MiniBucketPlan& plan = tree.plan();
  SumRoute route;
  std::vector<int> last_steps(tree.graph().domains.size(), -1);
  for (const int variable : DepthFirst(tree, all)) {
    for (int node = plan.first[variable]; node < plan.first[variable + 1]; ++node) {
      for (const int other : plan.nodes[node].scope)
        last_steps[other] = static_cast<int>(route.steps.size());
    }
    route.steps.push_back({variable});
  }
  if (stop.Reached()) return std::nullopt;
  for (const Step& step : route.steps) {
    route.steps[last_steps[step.variable]].forgotten.push_back(step.variable);
  }

  route.fields.resize(last_steps.size());
  std::vector<std::vector<Field>> vacant(33);  // by their number of bits
  int used = 0;                                // of the last word
  for (const Step& step : route.steps) {
    const int bits = std::max<int>(1, std::bit_width(tree.graph().domains[step.variable] - 1U));
    if (vacant[bits].empty()) {
      if (used + bits > 64) {
        ++route.words;
        used = 0;
      }
      vacant[bits].push_back({route.words - 1, used, (uint64_t{1} << bits) - 1});
      used += bits;
    }
    route.fields[step.variable] = vacant[bits].back();
    vacant[bits].pop_back();
    for (const int variable : step.forgotten) {
      vacant[std::bit_width(route.fields[variable].mask)].push_back(route.fields[variable]);
    }
  }
  return route;
}

}  // namespace bracket
