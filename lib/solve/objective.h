#pragma once

#include <optional>
#include <span>

#include "lib/solve/compiled_model.h"
#include "lib/solve/query.h"

namespace bracket {

// What an assignment is worth to a query, and which differences in worth matter. Cheap to copy.
// What it is made from must outlive it.
class Objective {
 public:
  struct Score {
    double log_weight = kLogZero;
    std::optional<int64_t> cost;
    // With steps, the weight that it would have but for the bound. Otherwise zero weight.
    double log_unbounded = kLogZero;
  };

  // NOLINTNEXTLINE(google-explicit-constructor): a graph is its own objective.
  Objective(const FactorGraph& graph) : graph_(&graph) {}
  // The user's own model, with its noisy nodes, its bound on costs and the query's likelihoods.
  Objective(const CompiledModel& model, const Query& query);

  // It has the variables that answers speak of.
  const FactorGraph& graph() const { return *graph_; }
  Score Of(std::span<const int> assignment) const;

  // Set for the MPE of a cost network, unless likelihoods move its weights off the totals' steps.
  const CostScale* steps() const { return steps_; }
  // Bounds this close count as met.
  double Slack(double value) const;
  // What a computed upper bound proves: with steps a possible total's weight, and zero weight if
  // nothing so light beats the cost network's bound.
  double Proved(double log_upper) const;
  // With `best` in hand, only what is above this matters. It is just below, so pruning keeps
  // `best`.
  double FloorUnder(double best) const;
  // With `best` in hand, a search may ignore whatever is not above this.
  double TargetOver(double best) const;

 private:
  const FactorGraph* graph_;
  const Model* model_ = nullptr;
  std::span<const Likelihood> likelihoods_;
  const CostScale* steps_ = nullptr;
  double cutoff_ = kLogZero;  // whatever beats the cost network's bound is heavier
};

double LogLikelihood(std::span<const Likelihood> likelihoods, std::span<const int> assignment);

// The log of the product of each likelihood's largest weight.
double LogLargestWeight(std::span<const Likelihood> likelihoods);

}  // namespace bracket
