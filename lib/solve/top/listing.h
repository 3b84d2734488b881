#pragma once

#include "lib/solve/job.h"

namespace bracket {

// Offers the board the `count` best assignments of the job's graph, with a bound on all others. The
// graph need only bound the board's objective from above, with one assignment for each of its. Once
// the best is proved, the others get at most `patience` times as long as the query has taken.
// Returns kFinished if all are listed, or patience ran out.
StopReason ListBest(const Job& job, int count, double patience = kInfinity);

}  // namespace bracket
