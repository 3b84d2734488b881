#pragma once

#include <vector>

#include "lib/model/factor_graph.h"
#include "lib/solve/answer.h"
#include "lib/solve/query.h"

namespace bracket {

// A probability for each state of each of the model's variables. An empty list says nothing.
using PerState = std::vector<std::vector<double>>;

// The board's part for marginals: intervals that only narrow, and the best estimates so far.
class MarginalBoard {
 public:
  MarginalBoard(const FactorGraph& graph, const Query& query);

  // Replaces estimates of no higher `rank`.
  void OfferEstimates(const PerState& estimates, double rank);
  void OfferBounds(const PerState& lower, const PerState& upper);

  double widest_interval() const { return widest_; }
  // Each variable's estimates form a distribution that lies inside its intervals.
  Marginals Read() const;

 private:
  Marginals marginals_;
  std::vector<size_t> first_;  // of each wanted variable in the flat lists, and their end
  std::vector<double> ranks_;
  double widest_ = 0;
};

}  // namespace bracket
