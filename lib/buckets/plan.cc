#include "lib/buckets/plan.h"

#include <algorithm>
#include <cmath>

#include "lib/kernel/eliminate.h"

namespace bracket {
namespace {

std::span<const int> ScopeOf(const FactorGraph& graph, const MiniBucketPlan& plan,
                             const MiniBucket& bucket, size_t member) {
  if (member < bucket.factors.size()) return graph.factors[bucket.factors[member]].scope;
  return plan.nodes[bucket.children[member - bucket.factors.size()]].message_scope();
}

// The variables that all the mini-buckets share, less the last ones if shifts over them all would
// rival the messages in size.
Scope MatchedScope(std::span<const MiniBucket> bucket, std::span<const int> domains) {
  Scope shared = bucket[0].scope;
  double largest = 0;
  for (const MiniBucket& node : bucket) {
    shared = IntersectionOf(shared, node.scope);
    largest = std::max(largest, TableSize(node.scope, domains));
  }
  const double limit = std::max(4096.0, largest / 32);
  while (shared.size() > 1 && TableSize(shared, domains) > limit) shared.pop_back();
  return shared;
}

}  // namespace

double MiniBucketPlan::Bytes() const {
  const double bytes_per_node = 384 + 4.0 * width;
  return (message_entries + shift_entries) * sizeof(double) +
         bytes_per_node * static_cast<double>(nodes.size());
}

Partitioner ScopePartitioner(const FactorGraph& graph, const BucketLimits& limits) {
  return [&graph, limits, scopes = std::vector<std::span<const int>>()](
             const MiniBucket& bucket, const MiniBucketPlan& plan) mutable {
    scopes.resize(bucket.factors.size() + bucket.children.size());
    for (size_t i = 0; i < scopes.size(); ++i) scopes[i] = ScopeOf(graph, plan, bucket, i);
    return PartitionByScope(scopes, graph.domains, limits);
  };
}

std::optional<MiniBucketPlan> PlanMiniBuckets(const FactorGraph& graph,
                                              const Partitioner& partitioner, const Stop& stop) {
  std::vector<MiniBucket> buckets(graph.domains.size());
  for (int index = 0; index < graph.factors.size(); ++index) {
    buckets[graph.factors[index].scope[0]].factors.push_back(index);
  }
  MiniBucketPlan plan;
  plan.matched.resize(buckets.size());
  plan.first.push_back(0);
  for (int variable = 0; variable < buckets.size(); ++variable) {
    if (variable % 64 == 0 && stop.Reached()) return std::nullopt;
    const MiniBucket bucket = std::move(buckets[variable]);
    for (const std::vector<int>& group : partitioner(bucket, plan)) {
      const int index = static_cast<int>(plan.nodes.size());
      MiniBucket node;
      for (const int member : group) {
        const std::span<const int> scope = ScopeOf(graph, plan, bucket, member);
        if (!std::includes(node.scope.begin(), node.scope.end(), scope.begin(), scope.end())) {
          node.scope = UnionOf(node.scope, scope);
        }
        if (member < bucket.factors.size()) {
          node.factors.push_back(bucket.factors[member]);
        } else {
          node.children.push_back(bucket.children[member - bucket.factors.size()]);
          plan.nodes[node.children.back()].parent = index;
        }
      }
      if (node.scope.size() > 1) buckets[node.scope[1]].children.push_back(index);
      plan.message_entries += TableSize(node.message_scope(), graph.domains);
      plan.work += TableSize(node.scope, graph.domains);
      plan.width = std::max(plan.width, static_cast<int>(node.scope.size()));
      plan.nodes.push_back(std::move(node));
    }
    plan.first.push_back(static_cast<int>(plan.nodes.size()));
    if (const int parts = plan.BucketSize(variable); parts > 1) {
      plan.exact = false;
      plan.matched[variable] = MatchedScope(std::span(plan.nodes).last(parts), graph.domains);
      plan.shift_entries += parts * TableSize(plan.matched[variable], graph.domains);
    }
  }
  return plan;
}

std::optional<MiniBucketPlan> PlanMiniBuckets(const FactorGraph& graph, const BucketLimits& limits,
                                              const Stop& stop) {
  return PlanMiniBuckets(graph, ScopePartitioner(graph, limits), stop);
}

std::optional<MiniBucketPlan> PlanWithinBudget(const FactorGraph& graph, double work, double bytes,
                                               const Stop& stop) {
  // A plan's size is close to proportional to its limit, so a few guesses find the widest.
  constexpr int kGuesses = 5;
  const double target = std::max(1.0, std::min(work, bytes / 4));
  double limit = std::max(1.0, target / (1 + graph.variable_count() / 8.0));
  double fits = 0;
  double too_wide = kInfinity;
  std::optional<MiniBucketPlan> best;
  for (int guess = 1;; ++guess) {
    std::optional<MiniBucketPlan> plan =
        PlanMiniBuckets(graph, BucketLimits{.entries = limit}, stop);
    if (!plan) return std::nullopt;
    const double room = std::min(work / std::max(plan->work, 1.0), bytes / plan->Bytes());
    if (room >= 1) {
      if (plan->exact || room < 2) return plan;
      fits = limit;
      best = std::move(plan);
    } else {
      if (limit <= 1) return plan;
      too_wide = limit;
    }
    if (best && (guess >= kGuesses || too_wide <= 2 * fits)) return best;
    limit *= room >= 1 ? room : room / (guess >= kGuesses ? 8 : 1.3);
    if (limit >= too_wide || (best && limit <= fits)) limit = std::sqrt(fits * too_wide);
    limit = std::clamp(limit, 1.0, 0x1p60);
  }
}

}  // namespace bracket
