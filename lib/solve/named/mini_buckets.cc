#include "lib/solve/algorithms.h"

namespace bracket {

absl::StatusOr<StopReason> RunMbe(const Job&) { return absl::UnimplementedError("not written"); }

absl::StatusOr<StopReason> RunAnytimeMbe(const Job&) {
  return absl::UnimplementedError("not written");
}

absl::StatusOr<StopReason> RunWmb(const Job&) { return absl::UnimplementedError("not written"); }

}  // namespace bracket
