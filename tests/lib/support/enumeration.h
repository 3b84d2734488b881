#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "lib/model/evidence.h"
#include "lib/model/model.h"

namespace bracket::test {

struct Truth {
  double log_mpe = kLogZero;
  double log_z = kLogZero;
  // P(variable = state | evidence), observed variables included. All zeros if Z is 0.
  std::vector<std::vector<double>> marginals;
};

// Visits every assignment that agrees with `evidence`.
Truth Enumerate(const FactorGraph& graph, const Evidence& evidence = {});

// The model times the likelihoods as factors alone, by none of the library's code: a table for each
// noisy node, and one over all variables for a cost network.
Model SpelledOut(Model model, const std::vector<Likelihood>& likelihoods = {});

// Moves to the next entry of a table over `scope`. False after the last, which leads to the first.
bool NextEntry(const Scope& scope, const std::vector<int>& domains, Assignment& states);

// How far a bound may miss the truth. It is finite, so that an infinite truth stays infinite when
// the slack is added or taken away.
inline double Slack(double truth) {
  return 1e-9 * (std::isinf(truth) ? 1 : std::max(1.0, std::abs(truth)));
}

// Within the slack, or the same infinity.
inline bool Close(double value, double truth) {
  return value == truth || std::abs(value - truth) <= Slack(truth);
}

}  // namespace bracket::test
