#pragma once

#include <vector>

#include "lib/model/model.h"

namespace bracket {

// The helper variables that stand for the node: one fewer than its parents, or none if its whole
// table is small.
int HelperCount(const NoisyMax& node, std::span<const int> domains);

// The model as plain factors, such that summing out the helper variables gives the model again.
// Maximising them does not. The model's variables and factors keep their numbers, and each noisy
// node's follow in turn: its whole table, or a chain in which helper i is the strongest draw up to
// parent i. Each new factor is a conditional table with its child last.
FactorGraph GraphForSums(const Model& model);

// An elimination order of the model's variables, with each helper right after the parents on both
// sides of it.
std::vector<int> OrderWithHelpers(const Model& model, std::span<const int> order);

}  // namespace bracket
