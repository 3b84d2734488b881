#include "lib/propagation/join_graph.h"

#include <algorithm>

namespace bracket {

JoinGraph BetheJoinGraph(const FactorGraph& graph) {
  std::vector<std::vector<int>> by_first_variable(graph.domains.size());
  for (int index = 0; index < graph.factors.size(); ++index) {
    const Scope& scope = graph.factors[index].scope;
    if (!scope.empty()) {
      by_first_variable[*std::min_element(scope.begin(), scope.end())].push_back(index);
    }
  }
  // Each factor follows its first variable, so that one sweep carries news along the numbering.
  JoinGraph joined;
  std::vector<std::vector<int>> waiting(graph.domains.size());
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    const int home = static_cast<int>(joined.clusters.size());
    joined.clusters.push_back({{variable}});
    for (const int cluster : waiting[variable]) joined.edges.push_back({cluster, home, {variable}});
    for (const int index : by_first_variable[variable]) {
      Scope scope = graph.factors[index].scope;
      if (scope.size() == 1) {
        joined.clusters[home].factors.push_back(index);
        continue;
      }
      std::sort(scope.begin(), scope.end());
      const int cluster = static_cast<int>(joined.clusters.size());
      joined.edges.push_back({home, cluster, {variable}});
      for (const int other : std::span(scope).subspan(1)) waiting[other].push_back(cluster);
      joined.clusters.push_back({std::move(scope), {index}});
    }
  }
  return joined;
}

JoinGraph MiniBucketJoinGraph(const MiniBucketPlan& plan) {
  JoinGraph joined;
  for (int index = 0; index < plan.nodes.size(); ++index) {
    const MiniBucket& node = plan.nodes[index];
    joined.clusters.push_back({node.scope, node.factors});
    if (node.parent >= 0) {
      joined.edges.push_back({index, node.parent, {node.scope.begin() + 1, node.scope.end()}});
    }
    if (index > plan.first[node.variable()]) {
      joined.edges.push_back({index - 1, index, {node.variable()}});
    }
  }
  return joined;
}

}  // namespace bracket
