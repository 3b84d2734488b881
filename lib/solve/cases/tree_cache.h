#pragma once

#include <memory>
#include <mutex>

#include "lib/runtime/kept.h"
#include "lib/runtime/stop.h"
#include "lib/solve/answer.h"
#include "lib/solve/compiled_model.h"
#include "lib/solve/query.h"

namespace bracket {

class TreeSolver;

// Decides when a model gets a cluster tree, and keeps it. Compiling may take about as long as the
// model's queries have taken without one, or are about to. Queries are valid. Thread-safe.
class TreeCache {
 public:
  explicit TreeCache(const CompiledModel& model) : model_(model) {}

  // Compiles the tree, if it would answer the query, pays for so many more like it and is not being
  // compiled already.
  void Invest(const Query& query, double queries, const Stop& stop);
  // Of a query that was solved without the tree.
  void NoteSolve(const Query& query, double seconds);

  // As TreeSolver::Solve. False too if there is no tree, or it may take over `most_seconds` and
  // over a millisecond.
  bool Solve(const Query& query, double most_seconds, Answer& answer);

  void Describe(ModelSummary& summary) const;

 private:
  bool Serves(const Query& query) const;
  // Without a tree. The caller holds the lock.
  double SecondsPerQuery() const;

  const CompiledModel& model_;
  mutable std::mutex mutex_;
  Kept<TreeSolver> kept_;
  bool compiling_ = false;
  double failed_terms_ = 0;  // the most that were allowed in vain
  int64_t solves_ = 0;       // since the last compilation, like their time
  double solving_seconds_ = 0;
  int64_t compilations_ = 0;
  int64_t uses_ = 0;
};

}  // namespace bracket
