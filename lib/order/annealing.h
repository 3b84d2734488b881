#pragma once

#include <cstdint>
#include <vector>

#include "lib/order/graph.h"
#include "lib/runtime/random.h"

namespace bracket::ordering {

// A connected piece of an elimination tree, which can be re-ordered without changing any bucket
// outside it. Its vertices are numbered in their present order, followed by those of its context.
struct Window {
  static constexpr int kMaxVertices = 2048;  // the context's included

  std::vector<Weight> weights;
  int size = 0;  // without the context
  int words = 0;
  // Neighbours once everything below the window is eliminated: `words` words for each vertex.
  std::vector<uint64_t> rows;
};

// Simulated annealing on the window's elimination tree, for about `steps`. Returns the best order
// that it saw, even when stopped.
std::vector<int> Anneal(const Window& window, double steps, Random& random, Effort& effort);

}  // namespace bracket::ordering
