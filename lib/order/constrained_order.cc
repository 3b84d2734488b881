#include "lib/order/constrained_order.h"

#include <algorithm>
#include <utility>

namespace bracket {
namespace {

// The graph's scopes, with only the variables on one side left more than one state.
FactorGraph Side(const FactorGraph& graph, const std::vector<bool>& last, bool side) {
  FactorGraph skeleton{graph.domains};
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    if (last[variable] != side) skeleton.domains[variable] = 1;
  }
  for (const Factor& factor : graph.factors) skeleton.factors.push_back({factor.scope});
  return skeleton;
}

// In any order, eliminating a connected set of first variables joins all the last ones around it.
// Empty if such a clique is so large that it would hide all other structure.
std::optional<FactorGraph> Remainder(const FactorGraph& graph, const std::vector<bool>& last) {
  constexpr size_t kLargestClique = 48;
  FactorGraph skeleton = Side(graph, last, true);
  const std::vector<std::vector<int>> factors_of = FactorsByVariable(graph);
  std::vector<int> seen_from(last.size(), -1);
  for (int start = 0; start < graph.variable_count(); ++start) {
    if (last[start] || seen_from[start] >= 0 || graph.domains[start] == 1) continue;
    Scope clique;
    seen_from[start] = start;
    for (std::vector<int> open = {start}; !open.empty();) {
      const int variable = open.back();
      open.pop_back();
      for (const int index : factors_of[variable]) {
        for (const int other : graph.factors[index].scope) {
          if (std::exchange(seen_from[other], start) != start)
            (last[other] ? clique : open).push_back(other);
        }
      }
    }
    if (clique.size() > kLargestClique) return std::nullopt;
    skeleton.factors.push_back({std::move(clique)});
  }
  return skeleton;
}

}  // namespace

ConstrainedOrderSearch::ConstrainedOrderSearch(const FactorGraph& graph, std::vector<bool> last,
                                               uint64_t seed, const Stop& stop)
    : graph_(graph),
      last_(std::move(last)),
      first_count_(static_cast<int>(std::count(last_.begin(), last_.end(), false))),
      whole_(graph, seed, stop),
      first_(Side(graph, last_, false), seed, stop) {
  if (const std::optional<FactorGraph> rest = Remainder(graph, last_))
    rest_.emplace(*rest, seed, stop);
  Combine();
}

void ConstrainedOrderSearch::Improve(double steps, const Stop& stop) {
  const auto improve = [&](OrderSearch& search) {
    return search.Improve(std::min(steps / 3, 8 * search.best().total_size), stop);
  };
  bool improved = improve(whole_);
  improved |= improve(first_);
  improved |= rest_ && improve(*rest_);
  if (improved) Combine();
}

void ConstrainedOrderSearch::Combine() {
  for (const OrderSearch* head : {&whole_, &first_}) {
    std::vector<int> variables;
    for (const int variable : head->best().variables) {
      if (!last_[variable]) variables.push_back(variable);
    }
    for (const int variable : (rest_ ? *rest_ : whole_).best().variables) {
      if (last_[variable]) variables.push_back(variable);
    }
    Order order = MeasureOrder(graph_, std::move(variables));
    if (best_.variables.empty() || order.log2_total_size < best_.log2_total_size)
      best_ = std::move(order);
  }
}

}  // namespace bracket
