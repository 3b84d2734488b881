#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "lib/buckets/partition.h"
#include "lib/model/factor_graph.h"
#include "lib/runtime/stop.h"

namespace bracket {

struct MiniBucket {
  Scope scope;                // ascending, so the eliminated variable is first
  std::vector<int> factors;   // of the graph
  std::vector<int> children;  // the mini-buckets whose messages it receives
  int parent = -1;            // -1 if its message is a constant

  int variable() const { return scope[0]; }
  std::span<const int> message_scope() const { return std::span(scope).subspan(1); }
};

// The shape of a mini-bucket tree, for a graph as Renumber leaves it: variable 0 is eliminated
// first. With no bucket split, it is the plan of exact elimination.
struct MiniBucketPlan {
  std::vector<MiniBucket> nodes;  // by variable, so children come before parents
  std::vector<int> first;         // bucket v is nodes first[v] to first[v + 1] - 1
  // For a split bucket, the variables on which its mini-buckets are matched. Otherwise empty.
  std::vector<Scope> matched;
  double message_entries = 0;
  double shift_entries = 0;  // one table over `matched` for each mini-bucket of a split bucket
  double work = 0;           // the entries of all joint tables
  int width = 0;             // the variables of the largest mini-bucket
  bool exact = true;

  int BucketSize(int variable) const { return first[variable + 1] - first[variable]; }
  // Of a tree on this plan, the plan itself included.
  double Bytes() const;
};

// Splits one bucket, given as a single mini-bucket with no scope. Indices count its factors and
// then its children. The plan so far holds the buckets before it.
using Partitioner = std::function<Partition(const MiniBucket& bucket, const MiniBucketPlan& plan)>;

// PartitionByScope on the buckets of `graph`, which must outlive the result.
Partitioner ScopePartitioner(const FactorGraph& graph, const BucketLimits& limits);

// These are empty if stopped first.
std::optional<MiniBucketPlan> PlanMiniBuckets(const FactorGraph& graph,
                                              const Partitioner& partitioner, const Stop& stop);
// Partitions by scope. With default limits no bucket is split, so check the order's width first.
std::optional<MiniBucketPlan> PlanMiniBuckets(const FactorGraph& graph, const BucketLimits& limits,
                                              const Stop& stop);
// About the widest plan within both budgets, or the narrowest of all if none is.
std::optional<MiniBucketPlan> PlanWithinBudget(const FactorGraph& graph, double work, double bytes,
                                               const Stop& stop);

}  // namespace bracket
