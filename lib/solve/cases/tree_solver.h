#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "lib/propagation/cluster_tree.h"
#include "lib/propagation/cluster_tree_runner.h"
#include "lib/runtime/memory.h"
#include "lib/solve/answer.h"
#include "lib/solve/query.h"

namespace bracket {

// Answers queries from a cluster tree, on as many threads as ask. Thread-safe.
class TreeSolver {
 public:
  // The tree's first `variables` are the user's. Null if it would take more than `most_terms` or
  // more memory than there is, or if stopped. Its planning takes up to about `planning_seconds`.
  static std::shared_ptr<const TreeSolver> Compile(const FactorGraph& graph, int variables,
                                                   int64_t most_terms, double planning_seconds,
                                                   const std::shared_ptr<MemoryBudget>& memory,
                                                   const Stop& stop);

  TreeSolver(ClusterTree tree, int variables, std::shared_ptr<MemoryBudget> memory);

  const ClusterTree& tree() const { return tree_; }

  // For a valid mpe, pr or mar. `answer` is new or was made here for the same task, and its memory
  // is used again. False if the query's numbers leave a double's range, or memory is short.
  bool Solve(const Query& query, Answer& answer) const;

 private:
  struct Workspace {
    Reservation reservation;
    ClusterTreeRunner runner;
  };

  std::unique_ptr<Workspace> Borrow() const;
  void GiveBack(std::unique_ptr<Workspace> workspace) const;
  std::optional<double> SumInto(const Query& query, ClusterTreeRunner& runner,
                                Marginals& marginals) const;

  const ClusterTree tree_;
  const int variables_;
  const std::shared_ptr<MemoryBudget> memory_;
  const Reservation reservation_;
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<Workspace>> idle_;
};

}  // namespace bracket
