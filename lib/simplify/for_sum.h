#pragma once

#include <vector>

#include "lib/runtime/stop.h"
#include "lib/simplify/editor.h"

namespace bracket {

// A smaller graph for the same sum. The source's log Z is at least the graph's and at most `slack`
// more, and the wanted variables' marginals differ by at most expm1(slack).
struct SimplifiedSum : Simplified {
  double slack = 0;

  // From a probability, or a bound on one, for each state of the graph's variables to the same for
  // the source's. Only the wanted variables' lists mean anything; empty lists stay empty.
  std::vector<std::vector<double>> Lift(std::vector<std::vector<double>> per_state) const;
};

// What a simplification may neglect, at the price of slack.
struct SumTolerances {
  // A factor whose logs are all this close becomes a constant, which lets barren variables go
  // although rounding keeps their rows from summing to 1.
  double flat = 0;
  // A state goes if it is always this many nats below another. By default that is lost in rounding.
  double negligible = 36;
};

// The variables of the small graph that are `wanted` in its source, or stand for one that is.
std::vector<int> WantedSurvivors(std::vector<bool> wanted, const Trail& trail);

// Applies the rules of rules.h and, to variables that are not wanted: summing out those that are
// cheap, barren ones among them, merging states that behave alike, and deleting states of
// negligible weight.
SimplifiedSum SimplifyForSum(Editor editor, const SumTolerances& tolerances, const Stop& stop);

}  // namespace bracket
