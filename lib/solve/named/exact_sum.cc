#include "lib/buckets/tree_beliefs.h"
#include "lib/solve/algorithms.h"
#include "lib/solve/named/setup.h"

namespace bracket {

absl::StatusOr<StopReason> RunExactSum(const Job& job) {
  const Resources& resources = job.resources;
  const bool marginals = job.query.task == Task::kMar;
  const OrderedGraph ordered = OrderForNamed(job.model.graph(), job.query, resources.stop);
  if (resources.stop.Reached()) return Stopped();
  const auto available = static_cast<double>(resources.memory->available());
  // Even the plan of a very wide order is too large to make.
  if (const double bytes = ordered.order.largest_message * sizeof(double); bytes > available) {
    return OutOfMemory("the largest table of exact elimination", bytes, *resources.memory);
  }
  std::optional<MiniBucketPlan> plan =
      PlanMiniBuckets(*ordered.graph, BucketLimits(), resources.stop);
  if (!plan) return Stopped();
  const double bytes =
      plan->Bytes() + (marginals ? TreeBeliefs::Bytes(*ordered.graph, *plan, false) : 0);
  if (bytes > available) return OutOfMemory("exact elimination", bytes, *resources.memory);

  job.board.SetWidthUsed(plan->width);
  const auto tree =
      MiniBucketTree::Build(ordered.graph, std::move(*plan), Relaxation::kSumMax, false, resources);
  if (!tree.ok()) return tree.status();
  const double log_z = (*tree)->LogBound();
  job.board.OfferUpper(log_z);
  job.board.OfferLower(log_z);
  if (!marginals || log_z == kLogZero) return StopReason::kFinished;

  absl::StatusOr<TreeBeliefs> beliefs = TreeBeliefs::Create(**tree, false, resources);
  if (!beliefs.ok()) return StopReason::kMemory;
  std::optional<Distributions> by_position = beliefs->Marginals(resources);
  if (!by_position) return Stopped();
  const PerState exact = ordered.ToModel(std::move(*by_position));
  job.board.OfferMarginalBounds(exact, exact);
  return StopReason::kFinished;
}

}  // namespace bracket
