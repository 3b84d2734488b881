#pragma once

#include <vector>

#include "lib/order/graph.h"
#include "lib/runtime/random.h"

namespace bracket::ordering {

// Moves one front across each component, from one far end to the other, in the manner of Sloan's
// profile reduction. On lattices this is much narrower than greedy orders, whose fronts grow
// everywhere and then collide. `greed` is how many steps of distance the front will stray to save
// one bit of its size.
std::vector<int> SweepOrder(const Graph& graph, double greed, Random& random, Effort& effort);

}  // namespace bracket::ordering
