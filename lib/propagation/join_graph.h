#pragma once

#include <vector>

#include "lib/buckets/plan.h"
#include "lib/model/factor_graph.h"

namespace bracket {

// Clusters of a graph's variables. Each factor of non-empty scope lies in one. The clusters and
// edges that hold a variable form a tree, and one of those clusters has it first in its scope.
struct JoinGraph {
  struct Cluster {
    Scope scope;  // ascending
    std::vector<int> factors;
  };
  struct Edge {
    int earlier;
    int later;
    Scope separator;  // ascending
  };
  std::vector<Cluster> clusters;
  std::vector<Edge> edges;
};

// A cluster for each variable and for each factor of two or more: the graph of loopy belief
// propagation.
JoinGraph BetheJoinGraph(const FactorGraph& graph);

// The mini-bucket tree, with the mini-buckets of each bucket chained on their variable (Mateescu,
// Kask, Gogate and Dechter 2010). With no bucket split it is a join tree.
JoinGraph MiniBucketJoinGraph(const MiniBucketPlan& plan);

}  // namespace bracket
