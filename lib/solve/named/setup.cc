#include "lib/solve/named/setup.h"

#include <algorithm>

#include "lib/order/order_search.h"
#include "lib/simplify/reindex.h"

namespace bracket {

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
                                            Relaxation /*relaxation*/, const Resources& resources) {
  std::optional<MiniBucketPlan> plan = PlanMiniBuckets(graph, LimitsOf(settings), resources.stop);
  if (!plan) return Stopped();
  return std::move(*plan);
}

}  // namespace bracket
