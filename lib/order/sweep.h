#pragma once

#include <vector>

#include "lib/order/graph.h"
#include "lib/runtime/random.h"

namespace bracket::ordering {

struct SweepStyle {
  // How many steps of distance the front will stray to save one bit of its size.
  double greed = 0.3;
  int smoothing = 20;  // passes over the graph that are spent on finding its long direction
};

// Moves one front across each component, from one far end to the other, in the manner of Sloan's
// profile reduction. On lattices and pedigrees this is much narrower than greedy orders, whose
// fronts grow everywhere and then collide.
std::vector<int> SweepOrder(const Graph& graph, const SweepStyle& style, Random& random,
                            Effort& effort);

}  // namespace bracket::ordering
