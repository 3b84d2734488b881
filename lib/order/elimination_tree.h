#pragma once

#include <span>
#include <vector>

#include "lib/order/graph.h"
#include "lib/order/order.h"

namespace bracket::ordering {

// The bucket tree of an order, with the size of each vertex's message but not its scope.
struct EliminationTree {
  std::vector<int> parent;  // -1 for a root
  std::vector<Weight> message;
  int width = 0;  // vertices of no weight are not counted
};

// In almost linear time, by Liu's tree and the column counts of Gilbert, Ng and Peyton.
EliminationTree BuildEliminationTree(const Graph& graph, std::span<const int> order,
                                     Effort& effort);

Order Measure(const Graph& graph, std::vector<int> order, Effort& effort);

// The entries of a table of this weight; exact up to about a billion, and for powers of two.
double Entries(Weight weight);

}  // namespace bracket::ordering
