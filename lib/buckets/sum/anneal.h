#pragma once

#include "lib/buckets/sum/product_tree.h"
#include "lib/runtime/random.h"

namespace bracket {

// False for a graph of many thousands of variables.
bool CanAnneal(const FactorGraph& graph);

// Looks for a cheaper tree by simulated annealing over rotations (Kalachev, Panteleev and Yung
// 2021), cooling from `heat` in `steps` of roughly a nanosecond. A heat near 1 forgets the tree,
// and one near 0.1 polishes it. Keeps the sliced variables, and leaves the forecasts unset. A graph
// that it cannot anneal gets its tree back.
ProductTree Anneal(const FactorGraph& graph, const ProductTree& tree, double heat, double steps,
                   Random& random, const Stop& stop);

}  // namespace bracket
