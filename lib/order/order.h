#pragma once

#include <vector>

#include "lib/model/factor_graph.h"

namespace bracket {

// An elimination order and what exact elimination along it would cost. Sizes are in table entries,
// and infinite where they overflow. One-state variables join nothing and add nothing to the width.
struct Order {
  std::vector<int> variables;  // all of them, first eliminated first
  int induced_width = 0;       // the variables of the largest message
  double largest_message = 0;
  double total_size = 0;       // of every bucket's joint table: the work of one pass
  double log2_total_size = 0;  // finite even where that overflows: compare orders by this
};

// In time about linear in the graph, however wide the order is.
Order MeasureOrder(const FactorGraph& graph, std::vector<int> variables);

}  // namespace bracket
