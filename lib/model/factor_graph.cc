#include "lib/model/factor_graph.h"

#include <algorithm>

namespace bracket {

int64_t FactorGraph::Entries() const {
  int64_t entries = 0;
  for (const Factor& factor : factors) entries += std::ssize(factor.log_values);
  return entries;
}

int64_t FactorGraph::Bytes() const {
  constexpr int64_t kBytesPerFactor = sizeof(Factor) + 48;
  return static_cast<int64_t>(Entries() * sizeof(double) + factors.size() * kBytesPerFactor +
                              domains.size() * sizeof(int));
}

double FactorGraph::LogWeight(std::span<const int> assignment) const {
  // Extended precision keeps a sum of millions of terms well within the bounds' tolerance.
  long double sum = log_constant;
  for (const Factor& factor : factors) {
    const double term = factor.log_values[TableIndex(factor.scope, domains, assignment)];
    if (term == kLogZero) return kLogZero;
    sum += term;
  }
  return static_cast<double>(sum);
}

double Maximum(const Factor& factor) {
  return *std::max_element(factor.log_values.begin(), factor.log_values.end());
}

double SumOfMaxima(const FactorGraph& graph) {
  long double sum = graph.log_constant;
  for (const Factor& factor : graph.factors) sum += Maximum(factor);
  return static_cast<double>(sum);
}

double WidestRange(const FactorGraph& graph) {
  double widest = 0;
  for (const Factor& factor : graph.factors) {
    double least = kInfinity;
    double most = kLogZero;
    for (const double value : factor.log_values) {
      least = value == kLogZero ? least : std::min(least, value);
      most = std::max(most, value);
    }
    widest = std::max(widest, most - least);
  }
  return widest;
}

std::vector<std::vector<int>> FactorsByVariable(const FactorGraph& graph) {
  std::vector<int> counts(graph.domains.size());
  for (const Factor& factor : graph.factors) {
    for (const int variable : factor.scope) ++counts[variable];
  }
  std::vector<std::vector<int>> lists(graph.domains.size());
  for (int variable = 0; variable < lists.size(); ++variable) {
    lists[variable].reserve(counts[variable]);
  }
  for (int index = 0; index < graph.factors.size(); ++index) {
    for (const int variable : graph.factors[index].scope) lists[variable].push_back(index);
  }
  return lists;
}

}  // namespace bracket
