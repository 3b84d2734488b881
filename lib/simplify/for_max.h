#pragma once

#include "lib/runtime/stop.h"
#include "lib/simplify/editor.h"

namespace bracket {

// Applies the rules that keep the largest weight, until none applies or `stop` comes: those of
// rules.h, deleting dominated states, and maximising out variables whose tables do not grow by it.
Simplified SimplifyForMax(Editor editor, const Stop& stop);

}  // namespace bracket
