#pragma once

#include "absl/functional/function_ref.h"
#include "lib/runtime/stop.h"
#include "lib/simplify/editor.h"

namespace bracket {

// What simplifying for maxima and for sums share. Rules return whether they changed the graph.

// Deletes states that, in every assignment, are at least `margin` nats worse than one other state.
bool DropDominatedStates(Editor& editor, int variable, double margin);

// Eliminates the variable if that neither raises the treewidth nor makes the tables larger.
bool EliminateIfCheap(Editor& editor, int variable, Reduction reduction);

// Visits whatever changed, until nothing does or `stop` comes. Impossible states are deleted before
// a variable is visited.
void SimplifyInWaves(Editor& editor, absl::FunctionRef<void(int)> on_factor,
                     absl::FunctionRef<void(int)> on_variable, const Stop& stop);

}  // namespace bracket
