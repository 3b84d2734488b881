#include "lib/runtime/status.h"

#include <cmath>

#include "absl/strings/str_format.h"

namespace bracket {
namespace {

constexpr const char* kCrowdedOut = "bracket/crowded-out";

}  // namespace

absl::Status Stopped() { return absl::CancelledError("stopped before the tables were complete"); }

absl::Status OutOfMemory(const char* purpose, double bytes, const MemoryBudget& budget) {
  absl::Status status = absl::ResourceExhaustedError(
      absl::StrFormat("%s would need %.*g bytes of memory, and %d are available", purpose,
                      bytes < 1e15 ? 15 : 3, std::ceil(bytes), budget.available()));
  if (bytes <= static_cast<double>(budget.attainable())) status.SetPayload(kCrowdedOut, {});
  return status;
}

bool IsCrowdedOut(const absl::Status& status) { return status.GetPayload(kCrowdedOut).has_value(); }

}  // namespace bracket
