#pragma once

#include "absl/functional/function_ref.h"
#include "lib/model/factor_graph.h"
#include "lib/runtime/stop.h"

namespace bracket {

// Visits `start`, which must be possible, and then up to `count` - 1 other possible assignments,
// each the heaviest that differs in one variable from any visited so far.
void VisitNeighbours(const FactorGraph& graph, const Assignment& start, int count, const Stop& stop,
                     absl::FunctionRef<void(const Assignment&)> visit);

}  // namespace bracket
