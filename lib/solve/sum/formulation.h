#pragma once

#include <memory>
#include <vector>

#include "lib/buckets/sum/evaluator.h"
#include "lib/simplify/for_sum.h"
#include "lib/solve/job.h"

namespace bracket {

// One simplified form of a query's sum. Methods work on its graph, and report through it, which
// turns their results into the model's terms. Thread-safe.
class Formulation {
 public:
  struct Options {
    std::vector<int> wanted;   // the variables whose marginals it must keep
    bool reassociate = false;  // rewrite noisy-OR gates
    SumTolerances tolerances;
  };

  // Null if there is no gate to rewrite, the tables do not fit, or the job's stop came first.
  static std::unique_ptr<Formulation> Make(const Job& job, const Options& options);

  const FactorGraph& graph() const { return simplified_.graph; }
  bool marginals() const { return !wanted_in_model_.empty(); }
  // The wanted variables, or those that stand for them.
  const std::vector<int>& wanted() const { return wanted_; }
  // An order that the rewriting suggests, if any.
  const std::vector<int>& order_hint() const { return order_hint_; }
  double slack() const { return simplified_.slack; }

  // What the board knows of this graph's log Z.
  double lower() const { return board_.lower() - slack(); }
  double upper() const { return board_.upper(); }

  void OfferUpper(double log_upper) const { board_.OfferUpper(log_upper + slack()); }
  void OfferLower(double log_lower) const { board_.OfferLower(log_lower); }
  void OfferEstimates(PerState marginals, double rank) const;
  void OfferBounds(PerState lower, PerState upper) const;
  // The exact sum over some assignments, and an upper bound on the sum over all the others.
  void OfferPart(const PartialSum& part, double log_rest) const;

 private:
  explicit Formulation(Board& board) : board_(board) {}

  // Leaves the lists of all but the wanted variables empty.
  PerState Lift(PerState per_state, double margin) const;

  Board& board_;
  SimplifiedSum simplified_;
  std::vector<int> wanted_in_model_;
  std::vector<int> wanted_;
  std::vector<int> order_hint_;
  Reservation reservation_;
};

}  // namespace bracket
