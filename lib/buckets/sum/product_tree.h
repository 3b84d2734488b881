#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "lib/model/factor_graph.h"
#include "lib/runtime/stop.h"

namespace bracket {

// An order of multiplying a graph's factors two at a time, in which each variable is summed out as
// soon as one table holds all that mentions it. It refines an elimination order: one product may
// sum out many variables, and small tables meet each other before they meet a large one.
//
// Node i is factor i, and after the factors come the products, each after its two inputs.
struct ProductTree {
  std::vector<std::array<int, 2>> products;
  // Conditioned on: the tree is evaluated once for each of their joint states.
  std::vector<int> sliced;
  double seconds = kInfinity;  // forecast for all slices of Z, on one thread
  double largest = kInfinity;  // the entries of the largest table of a slice
};

// The same function with every unary factor folded into a wider one where there is one, at least
// two factors, and every variable in some factor: the form that product trees work on.
FactorGraph WithUnariesFolded(const FactorGraph& graph);

// The tree that eliminates along `order`. Empty if stopped first.
std::optional<ProductTree> TreeOfOrder(const FactorGraph& graph, std::span<const int> order,
                                       const Stop& stop);

// The ascending scope of each node, less the sliced variables. Empty if stopped first.
std::vector<Scope> ScopesOfNodes(const FactorGraph& graph, const ProductTree& tree,
                                 const Stop& stop);

// The forecast time of a product of `joint` multiplications, its result's write and read included.
inline double ProductSeconds(double joint, double result) {
  constexpr double kSecondLevelCache = 1 << 14;
  constexpr double kLastLevelCache = 1 << 20;
  const double per_entry = 0.35 + 0.25 * result / (result + kSecondLevelCache) +
                           0.9 * result / (result + kLastLevelCache);
  return 1e-9 * (60 + 0.07 * joint + per_entry * result);
}

// Sets the tree's forecasts. With `most_entries`, first slices greedily: until no table is larger,
// and then for as long as smaller tables pay for the repeated work. False if stopped first.
bool SliceAndForecast(const FactorGraph& graph, ProductTree& tree,
                      std::optional<double> most_entries, const Stop& stop, int most_new = 64);

}  // namespace bracket
