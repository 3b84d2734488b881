#include "lib/solve/algorithms.h"

namespace bracket {

absl::StatusOr<StopReason> RunWmbSampling(const Job&) {
  return absl::UnimplementedError("not written");
}

}  // namespace bracket
