#include "lib/buckets/sum/product_tree.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/kernel/eliminate.h"
#include "lib/kernel/slice.h"
#include "lib/simplify/reindex.h"

namespace bracket {
namespace {

// The variables of each node, with the number of their factors that lie outside it.
class OpenVariables {
 public:
  OpenVariables(const FactorGraph& graph, std::span<const int> sliced)
      : mentions_(graph.domains.size()) {
    for (const Factor& factor : graph.factors) {
      for (const int variable : factor.scope) ++mentions_[variable];
    }
    for (const int variable : sliced) mentions_[variable] = 0;
    scopes.reserve(2 * graph.factors.size());
    for (const Factor& factor : graph.factors) {
      Scope& scope = scopes.emplace_back(factor.scope);
      std::erase_if(scope, [&](int variable) { return mentions_[variable] == 0; });
      std::sort(scope.begin(), scope.end());
      inside_.emplace_back(scope.size(), 1);
    }
  }

  void Multiply(int a, int b) {
    Scope scope = UnionOf(scopes[a], scopes[b]);
    std::vector<int> inside(scope.size());
    size_t kept = 0;
    for (size_t at = 0, i = 0, j = 0; at < scope.size(); ++at) {
      int count = 0;
      if (i < scopes[a].size() && scopes[a][i] == scope[at]) count += inside_[a][i++];
      if (j < scopes[b].size() && scopes[b][j] == scope[at]) count += inside_[b][j++];
      if (count == mentions_[scope[at]]) continue;
      inside[kept] = count;
      scope[kept++] = scope[at];
    }
    scope.resize(kept);
    inside_[a] = inside_[b] = std::vector<int>();
    scopes.push_back(std::move(scope));
    inside_.push_back(std::move(inside));
  }

  std::vector<Scope> scopes;

 private:
  std::vector<int> mentions_;
  std::vector<std::vector<int>> inside_;
};

}  // namespace

FactorGraph WithUnariesFolded(const FactorGraph& graph) {
  FactorGraph folded{graph.domains, {}, graph.log_constant};
  std::vector<int> home(graph.domains.size(), -1);
  for (const Factor& factor : graph.factors) {
    if (factor.scope.size() == 1) continue;
    for (const int variable : factor.scope) {
      int& best = home[variable];
      if (best < 0 || factor.log_values.size() < folded.factors[best].log_values.size()) {
        best = static_cast<int>(folded.factors.size());
      }
    }
    folded.factors.push_back(factor);
  }
  for (int variable = 0; variable < home.size(); ++variable) {
    if (home[variable] >= 0) continue;
    home[variable] = static_cast<int>(folded.factors.size());
    folded.factors.push_back({{variable}, std::vector<double>(graph.domains[variable])});
  }
  for (const Factor& unary : graph.factors) {
    if (unary.scope.size() != 1) continue;
    Factor& target = folded.factors[home[unary.scope[0]]];
    const AxisSplit split = SplitAt(target.scope, graph.domains, unary.scope[0]);
    double* value = target.log_values.data();
    for (int64_t outer = 0; outer < split.outer; ++outer) {
      for (const double term : unary.log_values) {
        for (int64_t i = 0; i < split.inner; ++i) *value++ += term;
      }
    }
  }
  while (folded.factors.size() < 2) folded.factors.push_back({{}, {0}});
  return folded;
}

std::optional<ProductTree> TreeOfOrder(const FactorGraph& graph, std::span<const int> order,
                                       const Stop& stop) {
  const std::vector<int> positions = PositionsOf(order);
  OpenVariables open(graph, {});
  // The last bucket gathers the constants.
  std::vector<std::vector<int>> buckets(order.size() + 1);
  const auto place = [&](int node, int from) {
    int first = static_cast<int>(order.size());
    for (const int variable : open.scopes[node]) {
      if (positions[variable] >= from) first = std::min(first, positions[variable]);
    }
    buckets[first].push_back(node);
  };
  for (int node = 0; node < graph.factors.size(); ++node) place(node, 0);

  ProductTree tree;
  std::vector<std::pair<double, int>> by_size;
  for (int position = 0; position < buckets.size(); ++position) {
    by_size.clear();
    for (const int node : std::exchange(buckets[position], {})) {
      by_size.emplace_back(TableSize(open.scopes[node], graph.domains), node);
    }
    if (by_size.empty()) continue;
    std::sort(by_size.begin(), by_size.end());
    int node = by_size[0].second;
    for (size_t i = 1; i < by_size.size(); ++i) {
      if (tree.products.size() % 1024 == 0 && stop.Reached()) return std::nullopt;
      tree.products.push_back({node, by_size[i].second});
      open.Multiply(node, by_size[i].second);
      node = static_cast<int>(open.scopes.size()) - 1;
    }
    if (position < order.size()) place(node, position + 1);
  }
  return tree;
}

std::vector<Scope> ScopesOfNodes(const FactorGraph& graph, const ProductTree& tree,
                                 const Stop& stop) {
  OpenVariables open(graph, tree.sliced);
  for (const auto& [a, b] : tree.products) {
    if (open.scopes.size() % 1024 == 0 && stop.Reached()) return {};
    open.Multiply(a, b);
  }
  return std::move(open.scopes);
}

bool SliceAndForecast(const FactorGraph& graph, ProductTree& tree,
                      std::optional<double> most_entries, const Stop& stop, int most_new) {
  // The first touch of an arena, which is a few times the largest table.
  constexpr double kFreshSecondsPerEntry = 1e-8;
  std::vector<Scope> scopes = ScopesOfNodes(graph, tree, stop);
  if (scopes.empty()) return false;
  const size_t leaves = graph.factors.size();
  for (std::vector<int> sliced = tree.sliced;; --most_new) {
    double seconds = 0, largest = 1;
    std::vector<double> savings(graph.domains.size());
    const Scope* widest = &scopes.back();
    for (size_t i = 0; i < tree.products.size(); ++i) {
      if (i % 1024 == 0 && stop.Reached()) return false;
      const Scope& scope = scopes[leaves + i];
      const Scope joint = UnionOf(scopes[tree.products[i][0]], scopes[tree.products[i][1]]);
      const double joint_size = TableSize(joint, graph.domains);
      const double size = TableSize(scope, graph.domains);
      const double cost = ProductSeconds(joint_size, size);
      seconds += cost;
      if (size > largest) widest = &scope;
      largest = std::max(largest, size);
      if (!most_entries || joint_size < 1024) continue;
      for (const int variable : joint) {
        const int states = graph.domains[variable];
        const bool kept = std::binary_search(scope.begin(), scope.end(), variable);
        savings[variable] +=
            cost - ProductSeconds(joint_size / states, kept ? size / states : size);
      }
    }
    const double total =
        seconds * TableSize(sliced, graph.domains) + kFreshSecondsPerEntry * largest;
    if (sliced == tree.sliced || tree.largest > *most_entries || total < tree.seconds) {
      tree.sliced = sliced;
      tree.seconds = total;
      tree.largest = largest;
    } else if (total > 1.2 * tree.seconds || sliced.size() > tree.sliced.size() + 2) {
      return true;
    }
    if (!most_entries || most_new == 0) return true;

    // The variable whose slices repeat the least work, for each halving of the largest table.
    int best = -1;
    double least = kInfinity;
    for (const int variable : *widest) {
      const int states = graph.domains[variable];
      const double growth =
          std::pow(states * std::max(0.0, 1 - savings[variable] / seconds), 1 / std::log2(states));
      if (states == 1 || !(growth < least)) continue;
      least = growth;
      best = variable;
    }
    if (best < 0) return true;
    sliced.push_back(best);
    for (Scope& scope : scopes) std::erase(scope, best);
  }
}

}  // namespace bracket
