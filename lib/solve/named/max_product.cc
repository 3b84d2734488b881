// The named MPE algorithms that do not search: be, cte, mbe-mm, fglp and jglp.

#include <algorithm>

#include "lib/buckets/cost_shifter.h"
#include "lib/order/parents_first.h"
#include "lib/simplify/reindex.h"
#include "lib/solve/algorithms.h"
#include "lib/solve/named/max_heuristic.h"
#include "lib/solve/named/setup.h"

namespace bracket {
namespace {

// Shifting between factors needs no elimination order, only a numbering to sweep along.
OrderedGraph ParentsFirstGraph(const FactorGraph& model, const Evidence& evidence) {
  OrderedGraph ordered;
  ordered.order.variables = ParentsFirst(model);
  ordered.graph =
      std::make_shared<FactorGraph>(Renumber(Condition(model, evidence), ordered.order.variables));
  return ordered;
}

absl::StatusOr<CostShifter::Pointer> ShifterOnFactors(const Job& job, const FactorGraph& graph) {
  size_t width = 0;
  for (const Factor& factor : graph.factors) width = std::max(width, factor.scope.size());
  job.board.SetWidthUsed(static_cast<int>(width));
  return CostShifter::OnFactors(graph, job.resources);
}

absl::StatusOr<CostShifter::Pointer> ShifterOnJoinGraph(const Job& job, const FactorGraph& graph) {
  const absl::StatusOr<MiniBucketPlan> plan =
      PlanForNamed(graph, job.query.settings, Relaxation::kMax, job.resources);
  if (!plan.ok()) return plan.status();
  job.board.SetWidthUsed(plan->width);
  return CostShifter::OnJoinGraph(graph, *plan, job.resources);
}

}  // namespace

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
  const FactorGraph& model = job.model.graph();
  const bool joined = settings.algorithm == Algorithm::kJglp;
  const OrderedGraph ordered = joined ? OrderForNamed(model, job.query, resources.stop)
                                      : ParentsFirstGraph(model, job.query.evidence);
  const auto shifter =
      joined ? ShifterOnJoinGraph(job, *ordered.graph) : ShifterOnFactors(job, *ordered.graph);
  if (!shifter.ok()) return shifter.status();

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
