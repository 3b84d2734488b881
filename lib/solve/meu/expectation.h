#pragma once

#include <optional>

#include "lib/runtime/resources.h"
#include "lib/solve/meu/diagram.h"

namespace bracket {

double Least(const UtilityTable& utility);
double Most(const UtilityTable& utility);

struct UtilityBounds {
  double lower;
  double upper;
};

// Bounds on least + exp(log_excess - log_evidence), where both logs were computed in doubles. They
// are equal unless `least` cancels so much that the rounding would show.
UtilityBounds UtilityFromLogs(double least, double log_excess, double log_evidence);

// The expectation of one utility table given the evidence, which must be possible, as a table over
// the decisions upstream of it. Empty if that takes larger tables than `most_entries`, or if
// stopped.
std::optional<UtilityTable> ExpectationOf(const UtilityTable& utility, const Diagram& diagram,
                                          double most_entries, const Resources& resources);

// An upper bound on that expectation under any decisions, where the table is out of reach: each
// decision is let see what comes before it. `log_evidence` is at most the log of the evidence's
// probability.
double CeilingOf(const UtilityTable& utility, const Diagram& diagram, double log_evidence,
                 const Resources& resources);

// A model whose marginal MAP over `ancestry.open` is the probability of the evidence times the best
// expectation of the utilities' excess over their least values. One more variable selects the
// utility table that counts, so that summing over it adds them up.
Diagram::Ancestry SelectorModel(const std::vector<UtilityTable>& utilities, const Diagram& diagram);

}  // namespace bracket
