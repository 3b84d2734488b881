#include "lib/io/cost_network.h"

#include <algorithm>

namespace bracket {
namespace {

std::vector<std::vector<int64_t>> ExpandCosts(std::vector<WrittenCosts> functions,
                                              const FactorGraph& graph) {
  std::vector<std::vector<int64_t>> tables(functions.size());
  // Borrowers go first, so that the others can give up what they hold.
  for (const bool borrowers : {true, false}) {
    for (size_t i = 0; i < functions.size(); ++i) {
      WrittenCosts& function = functions[i];
      if (function.lender.has_value() != borrowers) continue;
      WrittenCosts& source = functions[function.lender.value_or(i)];
      if (source.dense.empty()) {
        tables[i] = source.tuples.Expand(TableSize(graph.factors[i].scope, graph.domains),
                                         function.default_cost);
      } else if (borrowers) {
        tables[i] = source.dense;
      } else {
        tables[i] = std::move(source.dense);
      }
      if (!borrowers) function.tuples = {};
    }
  }
  return tables;
}

bool NegativeCostsFit(const std::vector<std::vector<int64_t>>& tables) {
  int64_t room = Costs::kForbidden;
  for (const std::vector<int64_t>& table : tables) {
    room += std::min<int64_t>(0, *std::min_element(table.begin(), table.end()));
    if (room <= 0) return false;
  }
  return true;
}

// Moves the functions of no variable into the constant, while it stays finite.
void GatherConstants(Model& model) {
  Costs& costs = *model.costs;
  size_t kept = 0;
  for (size_t i = 0; i < model.factors.size(); ++i) {
    const int64_t cost = costs.tables[i][0];
    if (model.factors[i].scope.empty() &&
        cost < Costs::kForbidden - std::max<int64_t>(0, costs.constant)) {
      costs.constant += cost;
      continue;
    }
    std::swap(model.factors[kept], model.factors[i]);
    std::swap(costs.tables[kept++], costs.tables[i]);
  }
  model.factors.resize(kept);
  costs.tables.resize(kept);
}

}  // namespace

bool SameShape(const Scope& first, const Scope& second, std::span<const int> domains) {
  return std::equal(first.begin(), first.end(), second.begin(), second.end(),
                    [&](int a, int b) { return domains[a] == domains[b]; });
}

bool FillCostNetwork(std::vector<WrittenCosts> functions, Model& model) {
  model.costs->tables = ExpandCosts(std::move(functions), model);
  if (!NegativeCostsFit(model.costs->tables)) return false;
  GatherConstants(model);
  model.costs->FillLogs(model);
  return true;
}

}  // namespace bracket
