#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lib/model/factor_graph.h"

namespace bracket {

// The bucket tree of an order: every factor's scope lies on one path to a root.
struct PseudoTree {
  std::vector<int> parent;  // -1 for a root
  std::vector<std::vector<int>> children;
  std::vector<int> roots;
  // The ancestors that a variable's subtree shares factors with, first eliminated first: the scope
  // of its exact message, less any one-state variables. Unset where that table would have over
  // `context_limit` entries.
  std::vector<std::optional<Scope>> context;
};

// `order` lists all variables, first eliminated first. Time and memory are about linear.
PseudoTree BuildPseudoTree(const FactorGraph& graph, std::span<const int> order,
                           double context_limit);

}  // namespace bracket
