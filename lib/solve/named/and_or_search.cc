// The named searches: aobb and aobf.

#include <utility>

#include "lib/search/aobb.h"
#include "lib/search/aobf.h"
#include "lib/search/lookahead_tuner.h"
#include "lib/solve/algorithms.h"
#include "lib/solve/named/max_heuristic.h"

namespace bracket {

absl::StatusOr<StopReason> RunAobb(const Job& job) {
  constexpr double kFirstReportWork = 2e5;
  constexpr double kMostReportWork = 1e8;
  const Resources& resources = job.resources;
  const Settings& settings = job.query.settings;
  const HeuristicCache::Result compiled = MaxHeuristic(job.model, job.query, resources);
  if (!compiled.ok()) return compiled.status();
  const Heuristic& heuristic = **compiled;
  absl::StatusOr<std::shared_ptr<const Lookahead>> lookahead = nullptr;
  if (settings.lookahead > 0) lookahead = NamedLookahead(heuristic, settings, resources);
  if (absl::IsResourceExhausted(lookahead.status())) return lookahead.status();
  ReportMaxHeuristic(job, heuristic);
  if (!lookahead.ok()) return lookahead.status();

  Aobb search(heuristic.guide.Space(), resources.memory, kInfinity);
  if (*lookahead != nullptr) search.SetLookahead(*lookahead);
  const Objective& objective = job.board.objective();
  const auto floor = [&] {
    return objective.steps() ? objective.TargetOver(job.board.lower()) : job.board.lower();
  };
  search.Start(floor());
  LookaheadTuner tuner(heuristic.guide, settings.epsilon, settings.seed, resources);
  for (int64_t reported = 0;;) {
    const double slice = std::clamp(search.work() / 8, kFirstReportWork, kMostReportWork);
    const SearchProgress progress = settings.lookahead
                                        ? search.Run(resources.stop, search.work() + slice)
                                        : tuner.Run(search, resources.stop, search.work() + slice);
    job.board.AddNodes(search.nodes() - std::exchange(reported, search.nodes()));
    for (const Assignment& found : search.Assignments()) OfferOrdered(job, heuristic.order, found);
    job.board.OfferUpper(search.LogUpper());
    if (progress == SearchProgress::kOutOfMemory) return StopReason::kMemory;
    if (progress == SearchProgress::kFinished || resources.stop.Reached()) {
      return StopReason::kFinished;
    }
    search.RaiseFloor(floor());
  }
}

absl::StatusOr<StopReason> RunAobf(const Job& job) {
  constexpr double kReportSeconds = 0.02;
  const HeuristicCache::Result heuristic = MaxHeuristic(job.model, job.query, job.resources);
  if (!heuristic.ok()) return heuristic.status();
  ReportMaxHeuristic(job, **heuristic);
  Aobf search((*heuristic)->guide.Space(), job.resources.memory);
  for (int64_t reported = 0;;) {
    const SearchProgress progress = search.Run(Stop(job.resources.stop, kReportSeconds));
    job.board.AddNodes(search.nodes() - std::exchange(reported, search.nodes()));
    OfferOrdered(job, (*heuristic)->order, search.BestAssignment());
    job.board.OfferUpper(search.LogUpper());
    if (progress == SearchProgress::kOutOfMemory) return StopReason::kMemory;
    if (progress == SearchProgress::kFinished || job.resources.stop.Reached()) {
      return StopReason::kFinished;
    }
  }
}

}  // namespace bracket
