#pragma once

#include "lib/simplify/editor.h"

namespace bracket {

// Rewrites that keep the weight of every assignment, and so hold for every task. Each returns
// whether it changed the graph, after which the factor or variable may be gone.

// Deletes the states that the variable's unary table makes impossible.
bool DropImpossibleStates(Editor& editor, int variable);

// Deletes the states for which the factor is zero throughout.
bool DropUnsupportedStates(Editor& editor, int factor);

// Merges the two variables of a factor whose zeros tie their states one to one.
bool MergeEqualVariables(Editor& editor, int factor);

// Replaces f(x, y, Z) by g(x, Z) h(y, Z) where it is that product, to within rounding.
bool SplitFactor(Editor& editor, int factor);

// Multiplies the factor and any whose scope it covers, or that covers its scope, into one.
bool AbsorbNestedFactors(Editor& editor, int factor);

// Tries the four factor rules in turn, until one applies.
bool SimplifyFactor(Editor& editor, int factor);

}  // namespace bracket
