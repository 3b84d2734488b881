#pragma once

#include "lib/solve/heuristic_cache.h"
#include "lib/solve/job.h"

namespace bracket {

// Under `auto`, a model has one heuristic for MPE and one for sums. They are built without evidence
// and with no simplification that depends on it, so their upper bounds hold for every query.

HeuristicCache::Key SharedKey(Task task);

// The task's heuristic, compiled in a few milliseconds if there is none yet.
HeuristicCache::Result SharedHeuristic(const CompiledModel& model, Task task,
                                       const Resources& resources);

// The same for a job, with its bound, times the most that likelihoods add, offered to the board.
// Null if the model is not long-lived, or time or memory ran out.
std::shared_ptr<const Heuristic> UseSharedHeuristic(const Job& job);

// The same, but null at once if the heuristic is yet to be compiled.
std::shared_ptr<const Heuristic> UseKeptHeuristic(const Job& job);

// Spends a small share of the time that a long query has taken on a larger heuristic for the next.
void InvestInSharedHeuristic(const Job& job);

// Rebuilds the heuristic with about `work` table entries, unless it is nearly that large already.
HeuristicCache::Result GrowSharedHeuristic(const CompiledModel& model, Task task, double work,
                                           const Resources& resources);

// The evidence under the variable numbers of the heuristic's tree.
Evidence RenumberEvidence(const Heuristic& heuristic, Evidence evidence);

// The best order known for the model without evidence, after `steps` more of search.
Order SharedOrder(const CompiledModel& model, double steps, const Stop& stop);

}  // namespace bracket
