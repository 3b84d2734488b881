#pragma once

#include <algorithm>

#include "lib/runtime/memory.h"

namespace bracket {

// For a graph that is no larger than the model, which is already in memory. It exists even when the
// budget is too small for it, and then takes all that is left.
inline Reservation ReserveUpTo(const std::shared_ptr<MemoryBudget>& memory, int64_t bytes) {
  return Reservation::Make(memory, static_cast<double>(std::min(bytes, memory->available())))
      .value_or(Reservation());
}

}  // namespace bracket
