#pragma once

#include <optional>
#include <vector>

#include "lib/model/factor_graph.h"
#include "lib/runtime/stop.h"

namespace bracket {

struct Reassociated {
  // The source's variables keep their numbers, those inside old chains with one state. The
  // variables of the new chains follow.
  FactorGraph graph;
  // Visits the causes one by one, over a table of which effects are on already. It leaves out the
  // variables that are neither causes nor inside a chain.
  std::vector<int> order;
};

// Finds noisy-OR gates by their tables, joins those that feed one another, and writes each as a
// chain, all of which meet their causes in the same order. Any sum in which only `pinned` variables
// are observed or wanted keeps its value. Empty if no gate has three causes, or if stopped first.
std::optional<Reassociated> ReassociateNoisyOrs(const FactorGraph& graph,
                                                const std::vector<bool>& pinned, const Stop& stop);

}  // namespace bracket
