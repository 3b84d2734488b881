#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "lib/model/factor_graph.h"

namespace bracket {

// log(exp(a) + exp(b)).
inline double LogAdd(double a, double b) {
  if (a < b) std::swap(a, b);
  return b == kLogZero ? a : a + std::log1p(std::exp(b - a));
}

// Turns logs into probabilities in proportion, and returns the log of their sum. If that sum is
// zero, so are the results.
inline double LogsToDistribution(std::span<double> values) {
  const double top = *std::max_element(values.begin(), values.end());
  double sum = 0;
  for (double& value : values) sum += value = top == kLogZero ? 0 : std::exp(value - top);
  if (sum == 0) return kLogZero;
  for (double& value : values) value /= sum;
  return top + std::log(sum);
}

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
  std::vector<double> probabilities(logs.begin(), logs.end());
  if (LogsToDistribution(probabilities) == kLogZero) probabilities.clear();
  return probabilities;
}

// Probabilities for each variable in turn. An empty list says nothing about its variable.
using Distributions = std::vector<std::vector<double>>;

}  // namespace bracket
