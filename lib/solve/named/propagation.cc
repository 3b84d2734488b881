// ibp and ijgp.

#include "lib/propagation/propagator.h"
#include "lib/simplify/reindex.h"
#include "lib/solve/algorithms.h"
#include "lib/solve/named/setup.h"

#include <numeric>

namespace bracket {
namespace {

constexpr int kDefaultIterations = 100;

absl::StatusOr<StopReason> Propagate(const Job& job, const OrderedGraph& ordered,
                                     const JoinGraph& joined) {
  const Settings& settings = job.query.settings;
  const auto made =
      Propagator::Create(ordered.graph, joined, settings.damping.value_or(0), job.resources);
  if (!made.ok()) return made.status();
  Propagator& propagator = **made;
  job.board.SetWidthUsed(propagator.width());
  job.board.SetConverged(false);
  const int iterations = settings.iterations.value_or(kDefaultIterations);
  for (int64_t next_report = 1;;) {
    if (!propagator.Iterate(job.resources)) return Stopped();
    const bool last = propagator.converged() || propagator.iterations() == iterations;
    // Reading costs nearly an iteration, so readings thin out.
    if (!last && propagator.iterations() < next_report) continue;
    next_report += 1 + next_report / 4;
    std::optional<Propagator::Estimates> estimates = propagator.Read(job.resources);
    if (!estimates) return Stopped();
    job.board.SetConverged(propagator.converged());
    if (estimates->log_z == kLogZero) job.board.OfferUpper(kLogZero);
    job.board.OfferEstimate(estimates->log_z, 0);
    job.board.OfferMarginalEstimates(ordered.ToModel(std::move(estimates->marginals)), 0);
    if (last) return StopReason::kFinished;
  }
}

}  // namespace

absl::StatusOr<StopReason> RunIbp(const Job& job) {
  OrderedGraph ordered{
      .graph = std::make_shared<FactorGraph>(Condition(job.model.graph(), job.query.evidence))};
  ordered.order.variables.resize(ordered.graph->domains.size());
  std::iota(ordered.order.variables.begin(), ordered.order.variables.end(), 0);
  return Propagate(job, ordered, BetheJoinGraph(*ordered.graph));
}

absl::StatusOr<StopReason> RunIjgp(const Job& job) {
  const OrderedGraph ordered = OrderForNamed(job.model.graph(), job.query, job.resources.stop);
  const auto plan =
      PlanForNamed(*ordered.graph, job.query.settings, Relaxation::kHolder, job.resources);
  if (!plan.ok()) return plan.status();
  return Propagate(job, ordered, MiniBucketJoinGraph(*plan));
}

}  // namespace bracket
