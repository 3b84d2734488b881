#pragma once

#include "lib/solve/heuristic_cache.h"
#include "lib/solve/job.h"

namespace bracket {

// The paper's threshold on a bucket's mean error.
inline constexpr double kDefaultEpsilon = 0.01;

// The part of an MPE query that shapes its tables.
HeuristicCache::Key MaxHeuristicKey(const Query& query);

// The tables of `mbe-mm`, `aobb` and `aobf`: MBE after the cost shifting that the settings name.
// A long-lived model keeps them for the next query with the same evidence and settings.
HeuristicCache::Result MaxHeuristic(const CompiledModel& model, const Query& query,
                                    const Resources& resources);

// The look-ahead of settings that give a depth above zero.
absl::StatusOr<std::shared_ptr<const Lookahead>> NamedLookahead(const Heuristic& heuristic,
                                                                const Settings& settings,
                                                                const Resources& resources);

// Offers an assignment of the model under its evidence, renumbered by `order`.
void OfferOrdered(const Job& job, std::span<const int> order, const Assignment& assignment);

// Reports the tables' width, their bound and their decoded assignment.
void ReportMaxHeuristic(const Job& job, const Heuristic& heuristic);

}  // namespace bracket
