#include "lib/solve/named/max_heuristic.h"

#include <cmath>

#include "lib/buckets/cost_shifter.h"
#include "lib/simplify/reindex.h"
#include "lib/solve/named/setup.h"

namespace bracket {
namespace {

absl::StatusOr<CostShifter::Pointer> ShifterAhead(const FactorGraph& graph,
                                                  const Settings& settings,
                                                  const Resources& resources) {
  if (settings.cost_shifting == CostShifting::kFglp)
    return CostShifter::OnFactors(graph, resources);
  // Clusters of half the width leave the final partition room to combine them.
  const BucketLimits whole = LimitsOf(settings);
  const std::optional<MiniBucketPlan> plan = PlanMiniBuckets(
      graph,
      BucketLimits{.variables = whole.variables / 2 + 1, .entries = std::sqrt(whole.entries)},
      resources.stop);
  if (!plan) return Stopped();
  return CostShifter::OnJoinGraph(graph, *plan, resources);
}

HeuristicCache::Result BuildMaxHeuristic(const FactorGraph& model, const Query& query,
                                         const Resources& resources) {
  constexpr int kDefaultSweeps = 100;
  const Settings& settings = query.settings;
  OrderedGraph ordered = OrderForNamed(model, query, resources.stop);
  if (settings.cost_shifting == CostShifting::kFglp ||
      settings.cost_shifting == CostShifting::kJglp) {
    const auto shifter = ShifterAhead(*ordered.graph, settings, resources);
    if (!shifter.ok()) return shifter.status();
    (*shifter)->Converge(settings.iterations.value_or(kDefaultSweeps), 1e-7, resources.stop);
    ordered.graph = std::make_shared<FactorGraph>((*shifter)->Result());
  }
  auto plan = PlanForNamed(*ordered.graph, settings, Relaxation::kMax, resources);
  if (!plan.ok()) return plan.status();
  auto tree = MiniBucketTree::Build(ordered.graph, std::move(*plan), Relaxation::kMax,
                                    settings.cost_shifting != CostShifting::kNone, resources);
  if (!tree.ok()) return tree.status();
  return std::make_shared<const Heuristic>(std::move(ordered.order.variables), std::move(*tree));
}

}  // namespace

HeuristicCache::Key MaxHeuristicKey(const Query& query) {
  Settings settings = query.settings;
  settings.lookahead.reset();
  settings.epsilon.reset();
  settings.full_lookahead = false;
  return {Task::kMpe, std::move(settings), query.evidence};
}

HeuristicCache::Result MaxHeuristic(const CompiledModel& model, const Query& query,
                                    const Resources& resources) {
  const auto build = [&] {
    return BuildMaxHeuristic(model.GraphToBound(Task::kMpe), query, resources);
  };
  if (!model.options().long_lived) return build();
  return model.heuristics().Get(MaxHeuristicKey(query), resources.stop, build);
}

absl::StatusOr<std::shared_ptr<const Lookahead>> NamedLookahead(const Heuristic& heuristic,
                                                                const Settings& settings,
                                                                const Resources& resources) {
  return heuristic.guide.LookaheadFor(
      {*settings.lookahead, settings.epsilon.value_or(kDefaultEpsilon), settings.full_lookahead},
      {.seed = settings.seed}, resources);
}

void OfferOrdered(const Job& job, std::span<const int> order, const Assignment& assignment) {
  job.board.OfferAssignment(WithEvidence(Unnumber(assignment, order), job.query.evidence));
}

void ReportMaxHeuristic(const Job& job, const Heuristic& heuristic) {
  job.board.SetWidthUsed(heuristic.tree->plan().width);
  job.board.OfferUpper(heuristic.tree->LogBound());
  OfferOrdered(job, heuristic.order, heuristic.tree->Decode());
}

}  // namespace bracket
