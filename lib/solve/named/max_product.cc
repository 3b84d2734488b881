// The named MPE algorithms that do not search: be, cte, mbe-mm, fglp and jglp.

#include "lib/buckets/cost_shifter.h"
#include "lib/simplify/reindex.h"
#include "lib/solve/algorithms.h"
#include "lib/solve/named/max_heuristic.h"
#include "lib/solve/named/setup.h"

namespace bracket {

absl::StatusOr<StopReason> RunExactMpe(const Job& job) {
  const Resources& resources = job.resources;
  OrderedGraph ordered = OrderForNamed(job.model.graph(), job.query, resources.stop);
  if (resources.stop.Reached()) return Stopped();
  // Even the plan of a very wide order is large, so its largest table is tried first.
  const double largest = ordered.order.largest_message * sizeof(double);
  if (largest > 0x1p60) return OutOfMemory("the largest bucket table", largest, *resources.memory);
  std::optional<MiniBucketPlan> plan =
      PlanMiniBuckets(*ordered.graph, BucketLimits(), resources.stop);
  if (!plan) return Stopped();
  auto tree =
      MiniBucketTree::Build(ordered.graph, std::move(*plan), Relaxation::kMax, false, resources);
  if (!tree.ok()) return tree.status();
  ReportMaxHeuristic(job, Heuristic(std::move(ordered.order.variables), std::move(*tree)));
  return StopReason::kFinished;
}

absl::StatusOr<StopReason> RunMbeMm(const Job& job) {
  const HeuristicCache::Result heuristic = MaxHeuristic(job.model, job.query, job.resources);
  if (!heuristic.ok()) return heuristic.status();
  ReportMaxHeuristic(job, **heuristic);
  return StopReason::kFinished;
}

absl::StatusOr<StopReason> RunCostShifting(const Job& job) {
  constexpr int kDefaultSweeps = 1000;
  const Resources& resources = job.resources;
  const Settings& settings = job.query.settings;
  const OrderedGraph ordered = OrderForNamed(job.model.graph(), job.query, resources.stop);
  const absl::StatusOr<MiniBucketPlan> plan = PlanForNamed(
      *ordered.graph, settings.algorithm == Algorithm::kJglp ? settings : Settings{.ibound = 1},
      Relaxation::kMax, resources);
  if (!plan.ok()) return plan.status();
  const auto shifter = settings.algorithm == Algorithm::kJglp
                           ? CostShifter::OnJoinGraph(*ordered.graph, *plan, resources)
                           : CostShifter::OnFactors(*ordered.graph, resources);
  if (!shifter.ok()) return shifter.status();
  job.board.SetWidthUsed(plan->width);

  const int sweeps = settings.iterations.value_or(kDefaultSweeps);
  for (int sweep = 1; sweep <= sweeps && !resources.stop.Reached(); ++sweep) {
    const bool converged = (*shifter)->Converge(1, Board::Tolerance(0), resources.stop);
    job.board.SetConverged(converged);
    job.board.OfferUpper((*shifter)->LogBound());
    // Decoding costs many sweeps, so it comes after ever more of them. It merges no tables.
    if (converged || sweep == sweeps || (sweep & (sweep - 1)) == 0) {
      const auto shifted = std::make_shared<FactorGraph>((*shifter)->Result());
      std::optional<MiniBucketPlan> narrow =
          PlanMiniBuckets(*shifted, BucketLimits{.variables = 1}, resources.stop);
      if (!narrow) return Stopped();
      const auto tree =
          MiniBucketTree::Build(shifted, std::move(*narrow), Relaxation::kMax, false, resources);
      if (tree.ok()) OfferOrdered(job, ordered.order.variables, (*tree)->Decode());
    }
    if (converged) break;
  }
  return StopReason::kFinished;
}

}  // namespace bracket
