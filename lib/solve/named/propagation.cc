#include "lib/solve/algorithms.h"

namespace bracket {

absl::StatusOr<StopReason> RunMiniClustering(const Job&) {
  return absl::UnimplementedError("not written");
}

absl::StatusOr<StopReason> RunIbp(const Job&) { return absl::UnimplementedError("not written"); }

absl::StatusOr<StopReason> RunIjgp(const Job&) { return absl::UnimplementedError("not written"); }

}  // namespace bracket
