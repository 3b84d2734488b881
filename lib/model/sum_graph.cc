#include "lib/model/sum_graph.h"

#include <algorithm>
#include <cmath>

namespace bracket {
namespace {

// P(after | before, parent), where `after` is the stronger of `before` and the parent's draw.
Factor ChainLink(const NoisyMax& node, int parent, int parent_size, int before, int after) {
  const int size = static_cast<int>(node.leak.size());
  Factor link{{before, node.parents[parent], after}};
  for (int held = 0; held < size; ++held) {
    const int held_rank = StateOfRank(node, held);
    for (int cause = 0; cause < parent_size; ++cause) {
      const std::span<const double> draw = DrawOf(node, parent, cause);
      for (int state = 0; state < size; ++state) {
        const double rises = StateOfRank(node, state) > held_rank ? draw[state] : 0;
        link.log_values.push_back(
            std::log(state == held ? MassBelow(node, draw, held_rank + 1) : rises));
      }
    }
  }
  return link;
}

void AddChain(const NoisyMax& node, FactorGraph& graph) {
  const int count = static_cast<int>(node.parents.size());
  const int first = graph.variable_count();
  graph.domains.resize(first + count - 1, graph.domains[node.child]);
  graph.factors.push_back(
      Expand({first, {node.parents[0]}, {node.causes[0]}, node.leak, node.first_is_strongest},
             graph.domains));
  for (int parent = 1; parent < count; ++parent) {
    graph.factors.push_back(ChainLink(node, parent, graph.domains[node.parents[parent]],
                                      first + parent - 1,
                                      parent + 1 < count ? first + parent : node.child));
  }
}

}  // namespace

int HelperCount(const NoisyMax& node, std::span<const int> domains) {
  constexpr double kSmallTable = 1024;
  const double rows = TableSize(node.parents, domains);
  const double size = domains[node.child];
  double chain = 0;
  for (const int parent : node.parents) chain += size * domains[parent] * size;
  const bool small = node.parents.size() < 2 || rows * size <= std::max(kSmallTable, chain);
  return small ? 0 : static_cast<int>(node.parents.size()) - 1;
}

FactorGraph GraphForSums(const Model& model) {
  FactorGraph graph = static_cast<const FactorGraph&>(model);
  for (const NoisyMax& node : model.noisy_nodes) {
    if (HelperCount(node, model.domains) == 0) {
      graph.factors.push_back(Expand(node, model.domains));
    } else {
      AddChain(node, graph);
    }
  }
  return graph;
}

std::vector<int> OrderWithHelpers(const Model& model, std::span<const int> order) {
  std::vector<int> places(order.size());
  for (int place = 0; place < order.size(); ++place) places[order[place]] = place;
  for (const NoisyMax& node : model.noisy_nodes) {
    const int helpers = HelperCount(node, model.domains);
    for (int i = 0; i < helpers; ++i)
      places.push_back(std::max(places[node.parents[i]], places[node.parents[i + 1]]));
  }
  std::vector<int> whole(order.begin(), order.end());
  while (whole.size() < places.size()) whole.push_back(static_cast<int>(whole.size()));
  std::stable_sort(whole.begin(), whole.end(), [&](int a, int b) { return places[a] < places[b]; });
  return whole;
}

}  // namespace bracket
