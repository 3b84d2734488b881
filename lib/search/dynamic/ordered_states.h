#pragma once

#include <vector>

#include "lib/model/factor_graph.h"

namespace bracket {

// With no more states than this, trying them one by one is as good as halving them.
inline constexpr int kFewStates = 10;

// For each variable, whether it has more than a few states and they lie on a scale, as frequencies
// or times do: its tables treat neighbouring states much more alike than distant ones.
std::vector<bool> FindOrderedStates(const FactorGraph& graph);

}  // namespace bracket
