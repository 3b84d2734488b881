#pragma once

#include <span>
#include <vector>

#include "lib/order/graph.h"
#include "lib/runtime/random.h"

namespace bracket::ordering {

// Cuts the elimination tree of `order` into windows, and shares `steps` of annealing among those
// that hold the heaviest buckets.
std::vector<int> Refine(const Graph& graph, std::span<const int> order, double steps,
                        Random& random, Effort& effort);

}  // namespace bracket::ordering
