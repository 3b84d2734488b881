#include "lib/search/neighbours.h"

#include <map>

#include "absl/container/flat_hash_set.h"
#include "lib/kernel/slice.h"
#include "lib/runtime/random.h"

namespace bracket {
namespace {

// An assignment's key is the XOR of these. A clash only hides a neighbour.
uint64_t KeyOf(int variable, int state) {
  return Random(uint64_t{1} * variable << 32 | state).Next();
}

}  // namespace

void VisitNeighbours(const FactorGraph& graph, const Assignment& start, int count, const Stop& stop,
                     absl::FunctionRef<void(const Assignment&)> visit) {
  struct Step {
    size_t from;  // in `visited`
    int variable;
    int state;
    uint64_t key;
  };
  const std::vector<std::vector<int>> factors_of = FactorsByVariable(graph);
  std::vector<Assignment> visited = {start};
  std::multimap<double, Step> frontier;  // by the loss against the start
  absl::flat_hash_set<uint64_t> seen = {0};
  std::vector<double> weights;
  double loss = 0;
  uint64_t key = 0;
  for (visit(start); visited.size() < count && !stop.Reached(); visit(visited.back())) {
    const Assignment& last = visited.back();
    const size_t wanted = count - visited.size();
    for (int variable = 0; variable < graph.variable_count(); ++variable) {
      weights.assign(graph.domains[variable], 0);
      for (const int index : factors_of[variable]) {
        AddSlice(ViewOf(graph.factors[index]), graph.domains, last, variable, weights);
      }
      for (int state = 0; state < weights.size(); ++state) {
        const double next_loss = loss + weights[last[variable]] - weights[state];
        if (next_loss >= (frontier.size() < wanted ? kInfinity : frontier.rbegin()->first))
          continue;
        const uint64_t next_key = key ^ KeyOf(variable, last[variable]) ^ KeyOf(variable, state);
        if (!seen.insert(next_key).second) continue;
        frontier.emplace(next_loss, Step{visited.size() - 1, variable, state, next_key});
        if (frontier.size() > wanted) frontier.erase(std::prev(frontier.end()));
      }
    }
    if (frontier.empty()) return;
    const Step step = frontier.begin()->second;
    loss = frontier.begin()->first;
    key = step.key;
    frontier.erase(frontier.begin());
    visited.push_back(visited[step.from]);
    visited.back()[step.variable] = step.state;
  }
}

}  // namespace bracket
