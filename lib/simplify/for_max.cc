#include "lib/simplify/for_max.h"

#include "lib/simplify/rules.h"
#include "lib/simplify/variable_rules.h"
#include "lib/simplify/waves.h"

namespace bracket {

Simplified SimplifyForMax(Editor editor, const Stop& stop) {
  const auto on_factor = [&](int factor) { SimplifyFactor(editor, factor); };
  const auto on_variable = [&](int variable) {
    if (EliminateIfCheap(editor, variable, Reduction::Max())) return;
    DropDominatedStates(editor, variable, 0);
  };
  SimplifyInWaves(editor, on_factor, on_variable, stop);
  return std::move(editor).Finish();
}

}  // namespace bracket
