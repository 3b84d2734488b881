#pragma once

#include <optional>
#include <span>

#include "lib/model/factor_graph.h"
#include "lib/runtime/resources.h"

namespace bracket {

// The graph with `variables` summed out exactly, in that order. They keep their numbers and are
// left with one state. Scopes must ascend. Check the tables' sizes first: the result is empty if
// they do not fit in memory, or if stopped first.
std::optional<FactorGraph> SumOut(const FactorGraph& graph, std::span<const int> variables,
                                  const Resources& resources);

}  // namespace bracket
