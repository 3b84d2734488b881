#pragma once

#include <cstdint>
#include <vector>

#include "lib/model/factor_graph.h"
#include "lib/runtime/random.h"
#include "lib/runtime/stop.h"

namespace bracket {

// Local search by changing one variable at a time: simulated annealing in runs of many lengths.
// Each state's weight given its neighbours is kept up to date, so a refused move costs a few
// nanoseconds. A zero counts as a large finite loss, so that search can leave it.
class Annealer {
 public:
  // The graph must outlive it.
  Annealer(const FactorGraph& graph, uint64_t seed);

  // Climbs from `start` until no single change gains.
  const Assignment& Climb(const Assignment& start, const Stop& stop);

  // Continues the current run. Returns whether it has ended, with its result in assignment().
  // Some runs start from `incumbent`. Negative states there and in `start` are left as they are.
  bool Anneal(const Assignment& incumbent, const Stop& stop);

  const Assignment& assignment() const { return states_; }

  static double Bytes(const FactorGraph& graph);

 private:
  // One variable's place in a factor.
  struct Seat {
    int variable;
    int states;
    int64_t stride;
  };
  struct Table {
    int64_t entry;  // the current one, in values_
    int first_seat, end_seat;
  };
  struct Membership {
    int table;
    int64_t stride;
  };

  void StartRun(const Assignment& incumbent, const Stop& stop);
  void Move(int variable, int state);
  void MoveTo(const Assignment& assignment);
  double* FieldOf(int variable) { return &fields_[first_state_[variable]]; }
  // The typical loss of a change at the current assignment.
  double TypicalLoss();

  const FactorGraph& graph_;
  Random random_;
  std::vector<double> values_;
  std::vector<Seat> seats_;
  std::vector<Table> tables_;
  std::vector<Membership> memberships_;
  std::vector<int> first_membership_;
  std::vector<int64_t> first_state_;
  std::vector<double> fields_;
  std::vector<float> thresholds_;  // quantiles of the exponential distribution
  Assignment states_;

  int64_t runs_ = 0;
  int64_t sweeps_left_ = 0;
  double least_gain_ = 0;  // above the drift of the fields
  double temperature_ = 0;
  double cooling_ = 0;
};

}  // namespace bracket
