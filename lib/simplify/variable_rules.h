#pragma once

#include "lib/simplify/editor.h"

namespace bracket {

// Rewrites that keep a maximum or a sum, but not every assignment. Each returns whether it changed
// the graph.

// Deletes states that, in every assignment, are at least `margin` nats worse than one other state.
bool DropDominatedStates(Editor& editor, int variable, double margin);

// Eliminates the variable if that neither raises the treewidth nor makes the tables larger.
bool EliminateIfCheap(Editor& editor, int variable, Reduction reduction);

}  // namespace bracket
