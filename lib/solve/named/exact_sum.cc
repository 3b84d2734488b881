#include "lib/solve/algorithms.h"

namespace bracket {

absl::StatusOr<StopReason> RunExactSum(const Job&) {
  return absl::UnimplementedError("not written");
}

}  // namespace bracket
