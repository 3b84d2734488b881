#include "lib/solve/meu/expectation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/buckets/mini_bucket_tree.h"
#include "lib/buckets/sum_out.h"
#include "lib/kernel/eliminate.h"
#include "lib/order/constrained_order.h"
#include "lib/simplify/reindex.h"
#include "lib/solve/board.h"

namespace bracket {
namespace {

// Children before their parents, and each root as early as that allows. Factors end with their
// child.
std::vector<int> ChildrenFirst(const FactorGraph& network) {
  std::vector<std::span<const int>> parents(network.domains.size());
  std::vector<int> children(parents.size());
  for (const Factor& table : network.factors) {
    parents[table.scope.back()] = std::span(table.scope).first(table.scope.size() - 1);
    for (const int parent : parents[table.scope.back()]) ++children[parent];
  }
  std::vector<int> order;
  std::vector<int> ready;
  const auto release = [&](int variable) {
    (parents[variable].empty() ? order : ready).push_back(variable);
  };
  for (int variable = 0; variable < network.variable_count(); ++variable) {
    if (children[variable] == 0) release(variable);
  }
  while (!ready.empty()) {
    order.push_back(ready.back());
    ready.pop_back();
    for (const int parent : parents[order.back()]) {
      if (--children[parent] == 0) release(parent);
    }
  }
  return order;
}

}  // namespace

double Least(const UtilityTable& utility) {
  return *std::min_element(utility.values.begin(), utility.values.end());
}

double Most(const UtilityTable& utility) {
  return *std::max_element(utility.values.begin(), utility.values.end());
}

UtilityBounds UtilityFromLogs(double least, double log_excess, double log_evidence) {
  constexpr double kRounding = 0x1p-47;  // as if each log were rounded 64 times
  const double excess = std::exp(log_excess - log_evidence);
  const double value = least + excess;
  if (excess == 0 || excess == kInfinity) return {value, value};
  const double noise = excess * kRounding * (1 + std::abs(log_excess) + std::abs(log_evidence));
  const double margin = std::max(0.0, noise - Board::Tolerance(value));
  return {value - margin, value + margin};
}

std::optional<UtilityTable> ExpectationOf(const UtilityTable& utility, const Diagram& diagram,
                                          double most_entries, const Resources& resources) {
  constexpr double kMostOrderSteps = 1e8;
  Diagram::Ancestry part = diagram.AncestryOf(utility.scope);
  // One more variable asks for the gains, the losses or the probability of the evidence. Keeping
  // gains and losses apart, instead of adding a constant, keeps small expectations accurate.
  const int kind = part.graph.variable_count();
  part.graph.domains.push_back(3);
  Factor& table = part.graph.factors.emplace_back(Factor{Scope(utility.scope.size())});
  std::iota(table.scope.begin(), table.scope.end(), 0);
  table.scope.push_back(kind);
  for (const double value : utility.values) {
    table.log_values.insert(table.log_values.end(),
                            {std::log(std::max(value, 0.0)), std::log(std::max(-value, 0.0)), 0});
  }
  Scope kept = part.open;
  kept.push_back(kind);
  const double entries = TableSize(kept, part.graph.domains);
  if (entries > most_entries) return std::nullopt;

  const FactorGraph graph = Condition(part.graph, part.evidence);
  std::vector<bool> last(graph.domains.size());
  for (const int variable : kept) last[variable] = true;
  ConstrainedOrderSearch orders(graph, last, 0, resources.stop);
  orders.Improve(std::min(orders.best().total_size / 2, kMostOrderSteps), resources.stop);
  if (orders.best().largest_message > most_entries) return std::nullopt;
  const std::optional<FactorGraph> rest =
      SumOut(graph, std::span(orders.best().variables).first(orders.first_count()), resources);
  if (!rest) return std::nullopt;
  std::vector<TableView> inputs;
  inputs.reserve(rest->factors.size());
  for (const Factor& factor : rest->factors) inputs.push_back(ViewOf(factor));
  const std::vector<double> logs = EliminateToFactor(graph.domains, inputs, kept).log_values;

  UtilityTable expectation{utility.name};
  for (const int variable : part.open) expectation.scope.push_back(part.variables[variable]);
  for (size_t i = 0; i < logs.size(); i += 3) {
    expectation.values.push_back(std::exp(logs[i] - logs[i + 2]) -
                                 std::exp(logs[i + 1] - logs[i + 2]));
  }
  return expectation;
}

double CeilingOf(const UtilityTable& utility, const Diagram& diagram, double log_evidence,
                 const Resources& resources) {
  constexpr double kWork = 1e6;
  Diagram::Ancestry part = diagram.AncestryOf(utility.scope);
  const std::vector<int> order = ChildrenFirst(part.graph);
  const double least = Least(utility);
  Factor& excess =
      part.graph.factors.emplace_back(Factor{Scope(utility.scope.size()), utility.values});
  std::iota(excess.scope.begin(), excess.scope.end(), 0);
  for (double& value : excess.log_values) value = std::log(value - least);
  const auto graph =
      std::make_shared<const FactorGraph>(Renumber(Condition(part.graph, part.evidence), order));
  const std::vector<int> positions = PositionsOf(order);
  std::vector<bool> maximised(order.size());
  for (const int decision : part.open) maximised[positions[decision]] = true;
  std::optional<MiniBucketPlan> plan = PlanWithinBudget(*graph, kWork, kInfinity, resources.stop);
  if (!plan) return Most(utility);
  const auto tree = MiniBucketTree::Build(graph, std::move(*plan), Relaxation::kHolder, true,
                                          resources, maximised);
  if (!tree.ok()) return Most(utility);
  return std::min(Most(utility), UtilityFromLogs(least, (*tree)->LogBound(), log_evidence).upper);
}

Diagram::Ancestry SelectorModel(const std::vector<UtilityTable>& utilities,
                                const Diagram& diagram) {
  Scope variables;
  for (const UtilityTable& utility : utilities)
    variables.insert(variables.end(), utility.scope.begin(), utility.scope.end());
  std::sort(variables.begin(), variables.end());
  variables.erase(std::unique(variables.begin(), variables.end()), variables.end());
  Diagram::Ancestry part = diagram.AncestryOf(variables);

  // The selector is a chain of flags, so that the model stays linear in the number of tables. Flag
  // i says that one of the tables before i is selected; the first is off and the last is on.
  const int first_flag = part.graph.variable_count();
  const int count = static_cast<int>(utilities.size());
  part.graph.domains.resize(first_flag + count + 1, 2);
  part.graph.factors.push_back({{first_flag}, {0, kLogZero}});
  part.graph.factors.push_back({{first_flag + count}, {kLogZero, 0}});
  for (int i = 0; i < count; ++i) {
    const UtilityTable& utility = utilities[i];
    Factor& table = part.graph.factors.emplace_back();
    for (const int variable : utility.scope) {
      table.scope.push_back(static_cast<int>(
          std::lower_bound(variables.begin(), variables.end(), variable) - variables.begin()));
    }
    table.scope.insert(table.scope.end(), {first_flag + i, first_flag + i + 1});
    const double least = Least(utility);
    for (const double value : utility.values) {
      table.log_values.insert(table.log_values.end(), {0, std::log(value - least), kLogZero, 0});
    }
  }
  return part;
}

}  // namespace bracket
