// `auto` for the MPE: first bounds at once, simplification, and then all methods in turn.

#include <algorithm>

#include "lib/buckets/first_bounds.h"
#include "lib/solve/algorithms.h"
#include "lib/solve/mpe/schedule.h"
#include "lib/solve/shared_heuristic.h"

namespace bracket {

absl::StatusOr<StopReason> RunAutoMpe(const Job& whole_job) {
  constexpr double kMostSecondsPerFactor = 2e-7;  // a slower pass was only interrupted
  std::shared_ptr<const Heuristic> shared = UseKeptHeuristic(whole_job);
  const Clock::time_point start = Clock::now();
  whole_job.board.OfferUpper(SumOfMaxima(whole_job.model.graph()));
  Assignment first =
      BoundInOnePass(whole_job.model.graph(), whole_job.query.evidence, whole_job.resources.stop)
          .assignment;
  if (first.size() != whole_job.model.graph().domains.size()) return Stopped();
  const double first_weight = whole_job.board.OfferAssignment(first);
  // On a very large model, freeing what was built takes a few such passes, and so does the least
  // that simplification can do.
  const double pass_seconds =
      std::min(SecondsSince(start),
               kMostSecondsPerFactor * static_cast<double>(whole_job.model.graph().factors.size()));
  const double left = whole_job.resources.stop.SecondsLeft();
  const Stop stop(whole_job.resources.stop,
                  left - std::min(9 * pass_seconds, 2 * pass_seconds + left / 16));
  if (stop.SecondsLeft() < 6 * pass_seconds) return StopReason::kTime;
  const Job job{whole_job.model, whole_job.query, whole_job.board, whole_job.resources.Until(stop)};

  Workspace workspace(job, std::move(first), first_weight);
  Schedule schedule(workspace);
  if (!shared) shared = UseSharedHeuristic(job);
  if (shared) {
    // Its search waits until the query has taken about as long as updating the tables would.
    constexpr double kWorkPerSecond = 1e9;
    const double due = shared->tree->WorkToObserve(RenumberEvidence(*shared, job.query.evidence)) /
                           kWorkPerSecond -
                       1e-3;
    std::unique_ptr<Method> search = MakeSharedSearch(workspace, std::move(shared));
    if (due <= job.board.elapsed_seconds()) search->Run(Stop(stop, 0));
    schedule.Add(std::move(search), due);
  }
  job.board.SetMethod("simplification");
  if (!stop.Reached()) workspace.Start();
  if (stop.Reached()) return StopReason::kTime;

  Workers& workers = job.resources.workers;
  uint64_t seed = job.query.settings.seed;
  schedule.Add(MakeDualAscent(workspace));
  schedule.Add(MakeAnnealing(workspace, seed));
  schedule.Add(MakeBucketSearch(workspace));
  schedule.Add(MakeDynamicSearch(workspace));
  schedule.Add(MakeNeighbourhoods(workspace, seed));
  schedule.Add(MakeCyclePursuit(workspace));
  schedule.Add(MakeCliquePursuit(workspace));
  schedule.Add(MakeJoinGraphAscent(workspace));
  // The searches for assignments are the methods that gain from more copies.
  for (int thread = 4; thread < workers.threads(); thread += 2) {
    seed += 1 << 20;
    schedule.Add(MakeAnnealing(workspace, seed));
    schedule.Add(MakeNeighbourhoods(workspace, seed));
  }
  workers.ParallelFor(workers.threads(), [&](int64_t) { schedule.Serve(); });
  return !stop.Reached() && workspace.HasTimeFor(*workspace.stage(), 8) ? StopReason::kMemory
                                                                        : StopReason::kTime;
}

}  // namespace bracket
