#pragma once

#include <algorithm>
#include <cmath>
#include <span>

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

}  // namespace bracket
