// be, mbe, wmb and aobb for marginal MAP, on the model under its evidence as it is.

#include <algorithm>

#include "lib/order/constrained_order.h"
#include "lib/solve/algorithms.h"
#include "lib/solve/mmap/mixed_search.h"
#include "lib/solve/named/setup.h"

namespace bracket {
namespace {

// The sum of the decoded assignment where that is narrow. Its own weight has to do elsewhere.
void OfferConditionalSum(const MixedProblem& problem, const MixedTables& tables,
                         const Assignment& assignment, const Order& conditional) {
  const Resources& resources = problem.job().resources;
  const auto sums = tables.MakeSums(problem, conditional);
  if (!sums) return;
  for (const int variable : sums->fixed()) sums->Set(variable, assignment[tables.order[variable]]);
  problem.Offer(assignment, sums->LogTotal(resources).value_or(kLogZero));
}

}  // namespace

absl::StatusOr<StopReason> RunNamedMmap(const Job& job) {
  constexpr double kMostOrderSteps = 1e8;
  const Resources& resources = job.resources;
  Settings settings = job.query.settings;
  const MixedProblem problem(job);
  ConstrainedOrderSearch orders(problem.graph(), problem.maximised(), settings.seed,
                                resources.stop);
  std::vector<int> order = settings.order;
  if (order.empty()) {
    orders.Improve(std::min(orders.best().total_size, kMostOrderSteps), resources.stop);
    order = orders.best().variables;
  }
  // A given order may have observed variables anywhere.
  std::stable_partition(order.begin(), order.end(),
                        [&](int variable) { return !problem.maximised()[variable]; });

  if (settings.algorithm == Algorithm::kBe) settings.ibound = BucketLimits().variables;
  const Relaxation relaxation =
      settings.algorithm == Algorithm::kMbe ? Relaxation::kSumMax : Relaxation::kHolder;
  const auto plan = [&](const FactorGraph& graph) {
    return PlanForNamed(graph, settings, relaxation, resources);
  };
  absl::StatusOr<MixedTables> tables =
      MixedTables::Build(problem, std::move(order), plan, relaxation);
  if (!tables.ok()) return tables.status();
  const bool exact = tables->tree->plan().exact;
  job.board.SetWidthUsed(tables->tree->plan().width);
  const Assignment decoded = tables->Decode(problem, exact);
  if (exact) return StopReason::kFinished;
  OfferConditionalSum(problem, *tables, decoded, orders.conditional());
  if (settings.algorithm != Algorithm::kAobb) return StopReason::kFinished;
  MixedSearch(problem, std::move(*tables), orders.conditional()).Run(resources.stop);
  return StopReason::kMemory;
}

}  // namespace bracket
