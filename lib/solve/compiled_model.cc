#include "lib/solve/compiled_model.h"

#include <algorithm>

#include "lib/solve/shared_heuristic.h"
#include "lib/solve/validate.h"

namespace bracket {

CompiledModel::CompiledModel(FactorGraph graph, Options options)
    : graph_(std::move(graph)),
      options_(std::move(options)),
      heuristics_(std::make_unique<HeuristicCache>(options_.memory)) {}

CompiledModel::~CompiledModel() = default;

ModelSummary CompiledModel::Describe(const Stop& stop) const {
  constexpr double kOrderSteps = 2e7;
  ModelSummary summary{.variables = graph_.variable_count(),
                       .factors = static_cast<int>(graph_.factors.size()),
                       .entries = graph_.Entries(),
                       .bytes = graph_.Bytes()};
  for (const int size : graph_.domains) {
    summary.largest_domain = std::max(summary.largest_domain, size);
  }
  for (const Factor& factor : graph_.factors) {
    summary.largest_arity = std::max(summary.largest_arity, static_cast<int>(factor.scope.size()));
  }
  summary.induced_width =
      SharedOrder(*this, heuristics_->order() ? 0 : kOrderSteps, stop).induced_width;
  heuristics_->Describe(summary);
  return summary;
}

absl::StatusOr<HeuristicSummary> CompiledModel::Compile(const Query& query,
                                                        const Stop& stop) const {
  Workers workers(query.limits.threads);
  const auto memory = std::make_shared<MemoryBudget>(query.limits.memory_bytes, options_.memory);
  const auto result = GrowSharedHeuristic(*this, query.task, 1e7, {stop, workers, memory});
  if (!result.ok()) return result.status();
  return heuristics_->Summarize(SharedKey(query.task)).value_or(HeuristicSummary());
}

absl::StatusOr<BucketErrorReport> CompiledModel::BucketErrors(const Query&, const Stop&) const {
  return absl::UnimplementedError("bucket errors are not written");
}

}  // namespace bracket
