#include "lib/buckets/sum_out.h"

#include <algorithm>
#include <cmath>

#include "lib/kernel/eliminate.h"

namespace bracket {

std::optional<FactorGraph> SumOut(const FactorGraph& graph, std::span<const int> variables,
                                  const Resources& resources) {
  struct Table {
    Factor factor;
    Reservation reservation;
  };
  // The last bucket holds what is left.
  std::vector<std::vector<Table>> buckets(variables.size() + 1);
  std::vector<size_t> places(graph.domains.size(), variables.size());
  for (size_t i = 0; i < variables.size(); ++i) places[variables[i]] = i;
  const auto file = [&](Table table) {
    size_t first = variables.size();
    for (const int variable : table.factor.scope) first = std::min(first, places[variable]);
    buckets[first].push_back(std::move(table));
  };
  for (const Factor& factor : graph.factors) file({factor});

  FactorGraph result{graph.domains, {}, graph.log_constant};
  for (const int variable : variables) {
    if (resources.stop.Reached()) return std::nullopt;
    result.domains[variable] = 1;
    const std::vector<Table> bucket = std::move(buckets[places[variable]]);
    if (bucket.empty()) {
      result.log_constant += std::log(graph.domains[variable]);
      continue;
    }
    Factor message;
    std::vector<TableView> inputs;
    for (const Table& table : bucket) {
      inputs.push_back(ViewOf(table.factor));
      message.scope = UnionOf(message.scope, table.factor.scope);
    }
    std::erase(message.scope, variable);
    const double entries = TableSize(message.scope, graph.domains);
    std::optional<Reservation> room = Reservation::Make(resources.memory, entries * sizeof(double));
    if (!room) return std::nullopt;
    message.log_values.resize(static_cast<size_t>(entries));
    if (!Eliminate(graph.domains, inputs, message.scope, message.log_values.data(),
                   Reduction::LogSum(), resources)) {
      return std::nullopt;
    }
    file({std::move(message), std::move(*room)});
  }
  for (Table& table : buckets.back()) {
    if (table.factor.scope.empty()) {
      result.log_constant += table.factor.log_values[0];
    } else {
      result.factors.push_back(std::move(table.factor));
    }
  }
  return result;
}

}  // namespace bracket
