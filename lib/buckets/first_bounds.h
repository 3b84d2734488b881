#pragma once

#include "lib/model/evidence.h"
#include "lib/model/factor_graph.h"
#include "lib/runtime/stop.h"

namespace bracket {

struct FirstBounds {
  double log_upper = kInfinity;  // on Z
  Assignment assignment;         // greedy, and possibly of no weight
};

// From one pass over a graph as it is given, with no copy and no order: each factor goes to its
// last unobserved variable, and is maximised over the others. Nothing is known if stopped first.
FirstBounds BoundInOnePass(const FactorGraph& graph, const Evidence& evidence, const Stop& stop);

}  // namespace bracket
