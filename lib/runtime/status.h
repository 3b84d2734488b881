#pragma once

#include "absl/status/status.h"
#include "lib/runtime/memory.h"

namespace bracket {

// CANCELLED, for work that its Stop cut short.
absl::Status Stopped();

// RESOURCE_EXHAUSTED, saying what `purpose` needs and what the budget has left.
absl::Status OutOfMemory(const char* purpose, double bytes, const MemoryBudget& budget);

// Whether `status` is from OutOfMemory, and the bytes would fit but for the budget's other users.
bool IsCrowdedOut(const absl::Status& status);

}  // namespace bracket
