#include "lib/solve/restate/restate.h"

#include <algorithm>
#include <cmath>

#include "lib/model/cost_scale.h"
#include "lib/model/sum_graph.h"
#include "lib/solve/algorithms.h"
#include "lib/solve/reserve_up_to.h"
#include "lib/solve/shared_heuristic.h"
#include "lib/solve/wanted.h"

namespace bracket {
namespace {

// A diagram holds only conditional tables, so each likelihood becomes an observed child. Its scale
// cancels in an expectation.
absl::StatusOr<StopReason> RunRestatedDiagram(const Job& job) {
  Model diagram{job.model.graph()};
  diagram.decisions = job.model.definition().decisions;
  diagram.utilities = job.model.definition().utilities;
  Query query = job.query;
  for (const Likelihood& likelihood : job.query.likelihoods) {
    const double log_most = LogLargestWeight({&likelihood, 1});
    const int child = diagram.variable_count();
    diagram.domains.push_back(2);
    query.evidence.push_back({child, 1});
    Factor& table = diagram.factors.emplace_back(Factor{{likelihood.variable, child}});
    for (const double weight : likelihood.weights) {
      const double seen = weight > 0 ? std::log(weight) - log_most : kLogZero;
      table.log_values.insert(table.log_values.end(), {std::log(-std::expm1(seen)), seen});
    }
  }
  return RunRestated({job.model, query, job.board, job.resources}, std::move(diagram));
}

// A restated model has no tables of its own, but those of the user's still give a first bound.
void OfferSharedBound(const Job& job) {
  if (job.query.settings.algorithm == Algorithm::kAuto) UseSharedHeuristic(job);
}

}  // namespace

FactorGraph WithLikelihoods(FactorGraph graph, const Query& query) {
  for (const Likelihood& likelihood : query.likelihoods) {
    Factor& table = graph.factors.emplace_back(Factor{{likelihood.variable}, likelihood.weights});
    for (double& value : table.log_values) value = std::log(value);
  }
  return graph;
}

StopReason AsStopReason(const absl::StatusOr<StopReason>& reason) {
  return reason.value_or(absl::IsCancelled(reason.status()) ? StopReason::kTime
                                                            : StopReason::kMemory);
}

absl::StatusOr<StopReason> RunRestated(const Job& job, std::optional<Model> model) {
  const Model& users = job.model.definition();
  Runner* const run = EntryOf(job.query.settings.algorithm).RunnerFor(job.query);
  Query query = job.query;
  query.likelihoods.clear();
  if (query.task == Task::kMar) query.variables = WantedVariables(query, users.variable_count());
  if (!query.settings.order.empty())
    query.settings.order = OrderWithHelpers(users, query.settings.order);
  if (!model && job.query.likelihoods.empty())
    return run({job.model, query, job.board, job.resources});

  if (!model) model = Model{WithLikelihoods(job.model.graph(), job.query)};
  const Reservation room = ReserveUpTo(job.resources.memory, model->Bytes());
  const CompiledModel restated(*std::move(model), {job.resources.memory, /*long_lived=*/false});
  return run({restated, query, job.board, job.resources});
}

absl::StatusOr<StopReason> RunQuery(const Job& job) {
  const Query& query = job.query;
  const CostScale* scale = job.model.cost_scale();
  if (scale != nullptr && query.task != Task::kMpe) {
    if (!query.likelihoods.empty()) OfferSharedBound(job);
    return RunCostSum(job);
  }
  // Steps let the board apply the bound to an MPE by itself.
  const bool bounded = scale != nullptr && scale->binds() && !job.board.objective().steps();
  const bool noisy = !job.model.definition().noisy_nodes.empty();
  if (query.likelihoods.empty() && !noisy && !bounded)
    return EntryOf(query.settings.algorithm).RunnerFor(query)(job);
  if (query.task == Task::kMeu) return RunRestatedDiagram(job);

  const bool relaxed = query.task == Task::kMpe && (bounded || job.model.has_helpers());
  if (relaxed || !query.likelihoods.empty()) OfferSharedBound(job);
  return relaxed ? RunRelaxedMpe(job) : RunRestated(job);
}

}  // namespace bracket
