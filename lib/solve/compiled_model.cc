#include "lib/solve/compiled_model.h"

#include <algorithm>

#include "lib/model/cost_scale.h"
#include "lib/model/noisy_bound.h"
#include "lib/model/sum_graph.h"
#include "lib/simplify/reindex.h"
#include "lib/solve/cases/tree_cache.h"
#include "lib/solve/compilation.h"
#include "lib/solve/named/max_heuristic.h"
#include "lib/solve/shared_heuristic.h"

namespace bracket {

CompiledModel::CompiledModel(FactorGraph graph, Options options)
    : CompiledModel(Model{std::move(graph)}, std::move(options)) {}

CompiledModel::CompiledModel(Model model, Options options)
    : definition_(std::move(model)),
      for_sums_(definition_.noisy_nodes.empty() ? std::nullopt
                                                : std::optional(GraphForSums(definition_))),
      for_max_(has_helpers() ? std::optional(NoisyBound(definition_, {}).graph) : std::nullopt),
      cost_scale_(definition_.costs ? std::make_unique<CostScale>(definition_) : nullptr),
      options_(std::move(options)),
      heuristics_(std::make_unique<HeuristicCache>(options_.memory)),
      trees_(std::make_unique<TreeCache>(*this)) {}

CompiledModel::~CompiledModel() = default;

int64_t CompiledModel::Bytes() const {
  return definition_.Bytes() + (for_sums_ ? for_sums_->Bytes() : 0) +
         (for_max_ ? for_max_->Bytes() : 0);
}

ModelSummary CompiledModel::Describe(const Stop& stop) const {
  constexpr double kOrderSteps = 2e7;
  ModelSummary summary{.variables = definition_.variable_count(),
                       .factors = static_cast<int>(definition_.factors.size()),
                       .entries = definition_.Entries(),
                       .bytes = Bytes()};
  for (const int size : definition_.domains) {
    summary.largest_domain = std::max(summary.largest_domain, size);
  }
  for (const Factor& factor : definition_.factors) {
    summary.largest_arity = std::max(summary.largest_arity, static_cast<int>(factor.scope.size()));
  }
  summary.induced_width =
      SharedOrder(*this, heuristics_->order() ? 0 : kOrderSteps, stop).induced_width;
  heuristics_->Describe(summary);
  trees_->Describe(summary);
  return summary;
}

absl::StatusOr<HeuristicSummary> CompiledModel::Compile(const Query& query,
                                                        const Stop& stop) const {
  Compilation compilation(*this, query, stop);
  const HeuristicCache::Result heuristic = compilation.Run(/*grow=*/true);
  if (!heuristic.ok()) return compilation.Explain(heuristic.status());
  trees_->Invest(query, kInfinity, compilation.resources().stop);
  return compilation.Summary(**heuristic);
}

absl::StatusOr<BucketErrorReport> CompiledModel::BucketErrors(const Query& query,
                                                              const Stop& stop) const {
  if (query.task != Task::kMpe)
    return absl::InvalidArgumentError("bucket errors apply only to mpe");
  Compilation compilation(*this, query, stop);
  const HeuristicCache::Result compiled = compilation.Run(/*grow=*/false);
  if (!compiled.ok()) return compilation.Explain(compiled.status());
  const Heuristic& heuristic = **compiled;
  const auto errors =
      heuristic.guide.Errors({.seed = query.settings.seed}, compilation.resources());
  if (!errors.ok()) return compilation.Explain(errors.status());

  BucketErrorReport report{compilation.Summary(heuristic), (*errors)->pseudo_width,
                           query.settings.epsilon.value_or(kDefaultEpsilon)};
  for (const int position : PositionsOf(heuristic.order)) {
    const int parts = heuristic.tree->plan().BucketSize(position);
    if (parts == 1 || heuristic.order[position] >= definition_.variable_count()) continue;
    const BucketError& error = (*errors)->buckets[position];
    report.buckets.push_back(
        {heuristic.order[position], parts, static_cast<int>(error.scope.size()) + 1, error.mean,
         error.mean_relative, error.missed_zeros, error.sampled, error.Relevant(report.epsilon)});
  }
  return report;
}

}  // namespace bracket
