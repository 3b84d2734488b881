#pragma once

#include "lib/simplify/editor.h"

namespace bracket {

// Rewrites that keep the weight of every assignment, and so hold for every task. Each returns
// whether it changed the graph, after which the factor or variable may be gone.

// Deletes the states that the variable's unary table makes impossible.
bool DropImpossibleStates(Editor& editor, int variable);

// Applies the first of these that it can: deleting states that the factor rules out, merging
// variables that it ties, splitting it, and multiplying it with a factor of nested scope.
bool SimplifyFactor(Editor& editor, int factor);

}  // namespace bracket
