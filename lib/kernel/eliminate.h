#pragma once

#include <span>

#include "lib/kernel/reduction.h"
#include "lib/model/factor_graph.h"
#include "lib/runtime/resources.h"

namespace bracket {

// A table that someone else owns. See Layout for `strides`.
struct TableView {
  std::span<const int> scope;
  const double* values = nullptr;
  std::span<const int64_t> strides = {};
};

inline TableView ViewOf(const Factor& factor) { return {factor.scope, factor.log_values.data()}; }

// The variables of either ascending scope, ascending.
Scope UnionOf(std::span<const int> a, std::span<const int> b);
// The variables of both ascending scopes, ascending.
Scope IntersectionOf(std::span<const int> a, std::span<const int> b);

// Combines one or more `inputs` and eliminates every variable that the ascending `scope` lacks, as
// one Contraction, after folding small inputs together. False if stopped first.
bool Eliminate(std::span<const int> domains, std::span<const TableView> inputs,
               std::span<const int> scope, double* output, Reduction reduction,
               const Resources& resources);

// The same for tables so small that they need no threads, no stop and no budget.
Factor EliminateToFactor(std::span<const int> domains, std::span<const TableView> inputs,
                         Scope scope, Reduction reduction = Reduction::Max());

}  // namespace bracket
