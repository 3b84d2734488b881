#pragma once

#include <span>
#include <vector>

#include "lib/order/graph.h"

namespace bracket::ordering {

// The start of an order, and the graph that its eliminations leave. Both functions below touch only
// vertices of low degree, so they take linear time and memory.
struct Peeling {
  std::vector<int> eliminated;
  Graph rest;
  std::vector<int> names;  // what the vertices of `rest` were called

  // From an order of the rest to one of the whole graph, and back.
  std::vector<int> Complete(std::span<const int> order) const;
  std::vector<int> Restrict(std::span<const int> order) const;
};

// Eliminates the vertices that a good order loses next to nothing by starting with: those whose
// neighbours are all joined, but for at most one that weighs no more than the vertex itself.
Peeling Peel(const Graph& graph, Effort& effort);

// Eliminates a vertex of least degree until that exceeds `max_degree` or `keep` vertices are left.
Peeling EliminateLowDegrees(const Graph& graph, int max_degree, int keep, Effort& effort);

}  // namespace bracket::ordering
