#include "lib/model/tracked_totals.h"

#include <algorithm>
#include <map>

#include "absl/numeric/int128.h"

namespace bracket {
namespace {

struct Summand {
  int table;
  int last_variable;
  int64_t least = Costs::kForbidden;  // of its possible entries
  int64_t most = -Costs::kForbidden;
};

// In the order in which the variables' numbering completes them, which keeps the graph narrow.
std::vector<Summand> SummandsOf(const Model& model) {
  std::vector<Summand> summands;
  for (int table = 0; table < model.factors.size(); ++table) {
    const Factor& factor = model.factors[table];
    Summand& summand = summands.emplace_back(Summand{table, -1});
    for (const int variable : factor.scope)
      summand.last_variable = std::max(summand.last_variable, variable);
    for (size_t entry = 0; entry < factor.log_values.size(); ++entry) {
      if (factor.log_values[entry] == kLogZero) continue;
      summand.least = std::min(summand.least, model.costs->tables[table][entry]);
      summand.most = std::max(summand.most, model.costs->tables[table][entry]);
    }
  }
  std::stable_sort(summands.begin(), summands.end(), [](const Summand& a, const Summand& b) {
    return a.last_variable < b.last_variable;
  });
  return summands;
}

}  // namespace

std::optional<FactorGraph> TrackTotals(const Model& model, double most_entries) {
  const std::vector<Summand> summands = SummandsOf(model);
  // Totals are counted above the tables' least. One of `slack` is infeasible.
  absl::int128 slack = absl::int128(model.costs->bound) - model.costs->constant;
  absl::int128 to_come = 0;
  for (const Summand& summand : summands) {
    slack -= summand.least;
    to_come += absl::int128(summand.most) - summand.least;
  }
  FactorGraph graph = static_cast<const FactorGraph&>(model);
  if (slack <= 0) graph.log_constant = kLogZero;
  graph.domains.push_back(1);
  std::vector<absl::int128> totals = {0};  // for each state of the last helper
  for (const Summand& summand : summands) {
    if (summand.most <= summand.least) continue;
    to_come -= absl::int128(summand.most) - summand.least;
    const Factor& factor = model.factors[summand.table];
    std::map<absl::int128, int> states;
    std::vector<absl::int128> next_totals;
    std::vector<int> leads_to;  // for each total and each entry, or -1
    for (const absl::int128 total : totals) {
      for (size_t entry = 0; entry < factor.log_values.size(); ++entry) {
        // The totals that can no longer reach the bound are all alike.
        const absl::int128 next = std::max(
            total + model.costs->tables[summand.table][entry] - summand.least, slack - to_come - 1);
        const bool possible = factor.log_values[entry] > kLogZero && next < slack;
        if (possible && states.try_emplace(next, states.size()).second) next_totals.push_back(next);
        leads_to.push_back(possible ? states[next] : -1);
      }
      if (static_cast<double>(leads_to.size() * (states.size() + 1)) > most_entries)
        return std::nullopt;
    }
    if (next_totals.empty()) next_totals.push_back(slack);
    totals = std::move(next_totals);
    Factor link{{graph.variable_count() - 1},
                std::vector(leads_to.size() * totals.size(), kLogZero)};
    link.scope.insert(link.scope.end(), factor.scope.begin(), factor.scope.end());
    link.scope.push_back(graph.variable_count());
    for (size_t row = 0; row < leads_to.size(); ++row) {
      if (leads_to[row] >= 0) link.log_values[row * totals.size() + leads_to[row]] = 0;
    }
    most_entries -= static_cast<double>(link.log_values.size());
    graph.domains.push_back(static_cast<int>(totals.size()));
    graph.factors.push_back(std::move(link));
  }
  return graph;
}

}  // namespace bracket
