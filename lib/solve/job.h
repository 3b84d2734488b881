#pragma once

#include "absl/status/statusor.h"
#include "lib/runtime/resources.h"
#include "lib/solve/board.h"
#include "lib/solve/compiled_model.h"
#include "lib/solve/query.h"

namespace bracket {

// A valid query at work.
struct Job {
  const CompiledModel& model;
  const Query& query;
  Board& board;
  Resources resources;  // its stop also comes when the board has what it needs
};

// Runs a job until its stop, or returns why it ended sooner: kFinished or kMemory. CANCELLED counts
// as the stop. RESOURCE_EXHAUSTED refuses the query, and must come before any report to the board.
using Runner = absl::StatusOr<StopReason>(const Job& job);

}  // namespace bracket
