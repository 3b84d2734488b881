#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "lib/buckets/mini_bucket_tree.h"
#include "lib/kernel/log_sum.h"
#include "lib/order/order.h"
#include "lib/solve/query.h"

namespace bracket {

// What every named algorithm starts from: the model under its evidence, with no other
// simplification, renumbered by the order that the settings give or that a short search finds.
struct OrderedGraph {
  Order order;  // the graph's variable i is the model's order.variables[i]
  std::shared_ptr<const FactorGraph> graph;

  // These go from the graph's variables to the model's.
  Assignment ToModel(const Assignment& assignment, const Evidence& evidence) const;
  // Observed variables are left empty, since they have one state here.
  Distributions ToModel(Distributions distributions) const;
};

OrderedGraph OrderForNamed(const FactorGraph& model, const Query& query, const Stop& stop);

// Without an i-bound, mini-buckets are limited by their entries, which suits any domain size.
BucketLimits LimitsOf(const Settings& settings);

// The mini-buckets that the settings ask for. CANCELLED if stopped first. RESOURCE_EXHAUSTED if
// planning already shows that their tables cannot fit.
absl::StatusOr<MiniBucketPlan> PlanForNamed(const FactorGraph& graph, const Settings& settings,
                                            Relaxation relaxation, const Resources& resources);

}  // namespace bracket
