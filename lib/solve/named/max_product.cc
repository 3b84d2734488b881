#include "lib/solve/algorithms.h"

namespace bracket {

absl::StatusOr<StopReason> RunExactMpe(const Job&) {
  return absl::UnimplementedError("not written");
}

absl::StatusOr<StopReason> RunMbeMm(const Job&) { return absl::UnimplementedError("not written"); }

absl::StatusOr<StopReason> RunCostShifting(const Job&) {
  return absl::UnimplementedError("not written");
}

absl::StatusOr<StopReason> RunAobb(const Job&) { return absl::UnimplementedError("not written"); }

absl::StatusOr<StopReason> RunAobf(const Job&) { return absl::UnimplementedError("not written"); }

}  // namespace bracket
