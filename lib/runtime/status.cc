#include "lib/runtime/status.h"

#include <cmath>

#include "absl/strings/str_format.h"

namespace bracket {

absl::Status Stopped() { return absl::CancelledError("stopped before the tables were complete"); }

absl::Status OutOfMemory(const char* purpose, double bytes, const MemoryBudget& budget) {
  return absl::ResourceExhaustedError(
      absl::StrFormat("%s would need %.*g bytes of memory, and %d are available", purpose,
                      bytes < 1e15 ? 15 : 3, std::ceil(bytes), budget.available()));
}

}  // namespace bracket
