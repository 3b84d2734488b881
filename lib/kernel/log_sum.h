#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "lib/model/factor_graph.h"

namespace bracket {

// For a few values, at least one. Tables go through a Contraction.
inline double LogSumExp(std::span<const double> logs) {
  const double peak = *std::max_element(logs.begin(), logs.end());
  if (std::isinf(peak)) return peak;
  double sum = 0;
  for (const double value : logs) sum += std::exp(value - peak);
  return peak + std::log(sum);
}

// The probabilities in proportion to exp(logs). Empty if those are all zero.
inline std::vector<double> DistributionOf(std::span<const double> logs) {
  const double total = LogSumExp(logs);
  std::vector<double> probabilities;
  if (total == kLogZero) return probabilities;
  for (const double value : logs) probabilities.push_back(std::exp(value - total));
  return probabilities;
}

// Probabilities for each variable in turn. An empty list says nothing about its variable.
using Distributions = std::vector<std::vector<double>>;

}  // namespace bracket
