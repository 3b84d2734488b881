#pragma once

#include <vector>

#include "lib/model/factor_graph.h"

namespace bracket {

// The variables with each one after its parents, as far as the tables show a Bayesian network, and
// otherwise as they are numbered. Sequential cost shifting is much faster along such a numbering.
std::vector<int> ParentsFirst(const FactorGraph& graph);

}  // namespace bracket
