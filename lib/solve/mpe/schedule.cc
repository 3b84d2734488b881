#include "lib/solve/algorithms.h"

namespace bracket {

absl::StatusOr<StopReason> RunAutoMpe(const Job&) {
  return absl::UnimplementedError("not written");
}

}  // namespace bracket
