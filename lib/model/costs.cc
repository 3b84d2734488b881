#include "lib/model/costs.h"

#include <algorithm>

namespace bracket {
namespace {

// Costs have either sign, so a sum may saturate only at its end.
using WideTotal = __int128;

int64_t UnitsInOne(int decimals) {
  int64_t units = 1;
  while (decimals-- > 0) units *= 10;
  return units;
}

int64_t LeastOf(const std::vector<int64_t>& table) {
  return *std::min_element(table.begin(), table.end());
}

// Sums the constant and `entry_of(i)` for each table i.
template <typename EntryOf>
int64_t SumBelowBound(const Costs& costs, EntryOf entry_of) {
  WideTotal total = costs.constant;
  for (size_t i = 0; i < costs.tables.size(); ++i) {
    const int64_t entry = entry_of(i);
    if (entry == Costs::kForbidden) return Costs::kForbidden;
    total += entry;
  }
  return total < costs.bound ? static_cast<int64_t>(total) : Costs::kForbidden;
}

}  // namespace

std::string Costs::Text(int64_t total) const {
  if (total == kForbidden) return maximised ? "-inf" : "inf";
  std::string text = std::to_string(total < 0 ? -static_cast<uint64_t>(total) : total);
  if (decimals > 0) {
    if (std::ssize(text) <= decimals) text.insert(0, decimals + 1 - text.size(), '0');
    text.insert(text.size() - decimals, 1, '.');
  }
  if (maximised ? total > 0 : total < 0) text.insert(0, 1, '-');
  return text;
}

double Costs::LogWeight(int64_t total) const {
  if (total == kForbidden) return kLogZero;
  return static_cast<double>(-total) / static_cast<double>(UnitsInOne(decimals));
}

int64_t Costs::Total(const FactorGraph& graph, std::span<const int> assignment) const {
  return SumBelowBound(*this, [&](size_t i) {
    return tables[i][TableIndex(graph.factors[i].scope, graph.domains, assignment)];
  });
}

int64_t Costs::LeastTotal() const {
  return SumBelowBound(*this, [&](size_t i) { return LeastOf(tables[i]); });
}

bool Costs::BoundMatters(const FactorGraph& graph) const {
  WideTotal worst = constant;
  for (size_t i = 0; i < tables.size(); ++i) {
    int64_t largest = -kForbidden;
    for (size_t entry = 0; entry < tables[i].size(); ++entry) {
      if (graph.factors[i].log_values[entry] == kLogZero) continue;
      largest = std::max(largest, tables[i][entry]);
    }
    if (largest == -kForbidden) return false;  // nothing has any weight
    worst += largest;
  }
  return worst >= bound;
}

void Costs::FillLogs(FactorGraph& graph) const {
  const int64_t least_total = LeastTotal();
  const WideTotal slack = least_total == kForbidden ? 0 : WideTotal{bound} - least_total;
  graph.log_constant = LogWeight(constant);
  for (size_t i = 0; i < tables.size(); ++i) {
    const WideTotal hopeless = LeastOf(tables[i]) + slack;
    std::vector<double>& logs = graph.factors[i].log_values;
    logs.resize(tables[i].size());
    std::transform(tables[i].begin(), tables[i].end(), logs.begin(),
                   [&](int64_t cost) { return cost < hopeless ? LogWeight(cost) : kLogZero; });
  }
}

}  // namespace bracket
