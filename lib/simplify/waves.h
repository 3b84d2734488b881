#pragma once

#include "absl/functional/function_ref.h"
#include "lib/runtime/stop.h"
#include "lib/simplify/editor.h"

namespace bracket {

// Visits whatever changed, until nothing does or `stop` comes. Impossible states are deleted before
// a variable is visited.
void SimplifyInWaves(Editor& editor, absl::FunctionRef<void(int)> on_factor,
                     absl::FunctionRef<void(int)> on_variable, const Stop& stop);

}  // namespace bracket
