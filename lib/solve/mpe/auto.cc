// `auto` for the MPE: first bounds at once, simplification, and then all methods in turn.

#include <algorithm>

#include "lib/kernel/slice.h"
#include "lib/simplify/reindex.h"
#include "lib/solve/algorithms.h"
#include "lib/solve/mpe/schedule.h"
#include "lib/solve/shared_heuristic.h"

namespace bracket {
namespace {

// Two bounds from one pass: every factor at its best, and every variable in the state that suits
// the factors which it completes.
Assignment OfferFirstBounds(const Job& job) {
  const FactorGraph& graph = job.model.graph();
  job.board.OfferUpper(SumOfMaxima(graph));
  std::vector<int> first_completed(graph.domains.size(), -1);
  std::vector<int> next_completed(graph.factors.size());
  for (int index = 0; index < graph.factors.size(); ++index) {
    const Factor& factor = graph.factors[index];

    if (factor.scope.empty()) continue;
    const int last = *std::max_element(factor.scope.begin(), factor.scope.end());
    next_completed[index] = std::exchange(first_completed[last], index);
  }

  Assignment states = WithEvidence(Assignment(graph.domains.size(), -1), job.query.evidence);
  std::vector<double> sums;
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    if (states[variable] >= 0) continue;
    sums.assign(graph.domains[variable], 0);
    for (int index = first_completed[variable]; index >= 0; index = next_completed[index]) {
      AddSlice(ViewOf(graph.factors[index]), graph.domains, states, variable, sums);
    }
    states[variable] = ArgMax(sums);
  }
  job.board.OfferAssignment(states);
  return states;
}

}  // namespace

absl::StatusOr<StopReason> RunAutoMpe(const Job& whole_job) {
  constexpr double kMostSecondsPerFactor = 2e-7;  // a slower pass was only interrupted
  std::shared_ptr<const Heuristic> shared = UseSharedHeuristic(whole_job);
  const Clock::time_point start = Clock::now();
  Assignment first = OfferFirstBounds(whole_job);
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

  Workspace workspace(job);
  workspace.OfferOriginal(std::move(first));
  Schedule schedule(workspace);
  if (shared) {
    std::unique_ptr<Method> search = MakeSharedSearch(workspace, std::move(shared));
    search->Run(Stop(stop, 0));
    schedule.Add(std::move(search));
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
