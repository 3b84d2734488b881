#pragma once

#include "lib/model/factor_graph.h"
#include "lib/runtime/resources.h"

namespace bracket {

struct Mode {
  Assignment assignment;         // the heaviest that was found; empty if none has any weight
  double log_upper = kInfinity;  // on the weight of any assignment
  bool proved = false;
};

// What the schedule for the MPE finds in a graph before the stop. Its methods get through zeros and
// extreme weights that leave weighted mini-buckets with nothing to go on.
Mode FindMode(const FactorGraph& graph, uint64_t seed, const Resources& resources);

}  // namespace bracket
