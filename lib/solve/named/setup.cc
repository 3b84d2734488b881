#include "lib/solve/named/setup.h"

#include <algorithm>

#include "lib/buckets/content_partition.h"
#include "lib/order/order_search.h"
#include "lib/simplify/reindex.h"

namespace bracket {

Assignment OrderedGraph::ToModel(const Assignment& assignment, const Evidence& evidence) const {
  return WithEvidence(Unnumber(assignment, order.variables), evidence);
}

Distributions OrderedGraph::ToModel(Distributions distributions) const {
  Distributions by_model(distributions.size());
  for (size_t i = 0; i < distributions.size(); ++i) {
    if (graph->domains[i] > 1) by_model[order.variables[i]] = std::move(distributions[i]);
  }
  return by_model;
}

OrderedGraph OrderForNamed(const FactorGraph& model, const Query& query, const Stop& stop) {
  constexpr double kMostSteps = 1e8;
  const FactorGraph conditioned = Condition(model, query.evidence);
  Order order;
  if (query.settings.order.empty()) {
    OrderSearch search(conditioned, query.settings.seed, stop);
    for (double steps = 1e5; steps < std::min(search.best().total_size, kMostSteps) / 2;
         steps *= 2) {
      search.Improve(steps, stop);
    }
    order = search.best();
  } else {
    order = MeasureOrder(conditioned, query.settings.order);
  }
  auto graph = std::make_shared<FactorGraph>(Renumber(conditioned, order.variables));
  return {std::move(order), std::move(graph)};
}

BucketLimits LimitsOf(const Settings& settings) {
  constexpr double kDefaultEntries = 1 << 14;
  BucketLimits limits;
  if (settings.ibound) {
    limits.variables = *settings.ibound;
  } else {
    limits.entries = kDefaultEntries;
  }
  if (settings.mbound) limits.functions = *settings.mbound;
  return limits;
}

absl::StatusOr<MiniBucketPlan> PlanForNamed(const FactorGraph& graph, const Settings& settings,
                                            Relaxation relaxation, const Resources& resources) {
  // Past this no machine holds the tables, and even their scopes take long to list.
  constexpr double kAbsurdBytes = 1e18;
  const BucketLimits limits = LimitsOf(settings);
  const Partitioner by_scope = ScopePartitioner(graph, limits);
  Stop abandon(resources.stop, kInfinity);
  double bytes = 0;
  const auto watching_size = [&](const MiniBucket& bucket, const MiniBucketPlan& so_far) {
    bytes = so_far.Bytes();
    if (bytes > kAbsurdBytes) abandon.Request();
    return by_scope(bucket, so_far);
  };
  std::optional<MiniBucketPlan> plan = PlanMiniBuckets(graph, watching_size, abandon);
  if (plan) bytes = plan->Bytes();
  if (bytes > static_cast<double>(resources.memory->available())) {
    return OutOfMemory(plan ? "the bucket tables" : "the first of the bucket tables", bytes,
                       *resources.memory);
  }
  if (!plan) return Stopped();
  if (settings.partitioning == Partitioning::kContent && !plan->exact) {
    return PlanByContent(graph, limits, relaxation, resources);
  }
  return std::move(*plan);
}

}  // namespace bracket
