#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/model/factor_graph.h"
#include "lib/runtime/stop.h"

namespace bracket {

// A graph as costs that are never negative, with states deleted along a search path. Propagation
// shifts costs from factors to variables and on into one lower bound, as existential directional
// arc consistency does (de Givry et al. 2005), for factors of any arity. Changes can be undone.
class SoftPropagator {
 public:
  // Costs flow towards the variables of low `rank`.
  SoftPropagator(const FactorGraph& graph, std::vector<int> rank);
  static double Bytes(const FactorGraph& graph) { return 3.0 * static_cast<double>(graph.Bytes()); }

  // An assignment's log weight is this less its cost.
  double log_ceiling() const { return log_ceiling_; }
  double bound() const { return bound_; }
  // The states that a variable has left.
  std::span<const int> States(int variable) const {
    return {&live_[variables_[variable].first], static_cast<size_t>(variables_[variable].size)};
  }
  double Cost(int variable, int state) const { return unary_[variables_[variable].first + state]; }
  // The state that its neighbours can best afford.
  int Support(int variable) const;
  // Those with several states.
  std::span<const int> FreeVariables() const { return std::span(free_).first(free_count_); }
  // Its factors that have another free variable, each counted once more for each failure it caused.
  double WeightedDegree(int variable) const {
    return variables_[variable].degree + variables_[variable].blame;
  }

  struct Range {
    int first, last;
  };
  // Keeps the states inside the range, or those outside it. It needs a Propagate after it.
  void Restrict(int variable, Range states, bool inside);
  // False if no assignment that is left costs less than `budget`, or if stopped; then undo. The
  // budget may not rise from one call to the next.
  bool Propagate(double budget, const Stop& stop);

  struct Mark {
    size_t reals, integers;
  };
  Mark Save() const { return {real_trail_.size(), integer_trail_.size()}; }
  void Undo(Mark mark);

 private:
  struct Variable {
    int first;  // of its states, in unary_ and live_
    int size;
    int degree = 0;
    int place;  // in free_
    int support = 0;
    int64_t futile = -1;  // the last propagation in which gathering costs here gained nothing
    double blame = 0;
    uint8_t queues = 0;
    std::vector<int> seats;
  };
  // One variable's place in a factor.
  struct Seat {
    int table;
    int variable;
    int first;  // the variable's
    int stride;
    size_t moved;     // in moved_: what each state has taken out of the factor
    size_t residues;  // in residues_: for each state, the last tuple that supported it
  };
  struct Table {
    size_t costs;
    int seats;  // its first
    int arity;
    int free;
  };
  enum Queue : uint8_t { kShrunk = 1, kRaised = 2, kSuspect = 4, kDoubted = 8 };

  void Set(double& place, double value) {
    real_trail_.emplace_back(&place, place);
    place = value;
  }
  void Set(int& place, int value) {
    integer_trail_.emplace_back(&place, place);
    place = value;
  }
  bool Enqueue(int variable, Queue queue, std::vector<int>& list);
  void Raised(int variable);
  void RemoveAt(int variable, int place);
  // Moves the variable's least cost into the bound, and deletes the states beyond the budget.
  void Settle(int variable);
  int Cheapest(int variable) const;
  bool Free(int variable) const { return variables_[variable].place < free_count_; }

  // The least cost in the factor of a state at `seat`; if `full`, with the other variables' costs.
  template <int kArity>
  double LeastCost(int seat, int state, bool full);
  double LeastCost(int seat, int state, bool full);
  // Moves those least costs to the seat's variable.
  void Project(int seat, bool full);
  void Extend(int seat);
  template <int kArity, typename Visit>
  void ForEachTuple(const Table& table, int held, int state, Visit visit);

  void OnShrunk(int variable);
  void OnRaised(int variable);
  void GatherAt(int variable);

  std::vector<int> rank_;
  std::vector<Variable> variables_;
  std::vector<Seat> seats_;
  std::vector<Table> tables_;
  std::vector<double> costs_;
  std::vector<double> moved_;
  std::vector<int> residues_;
  std::vector<double> unary_;  // infinite for a deleted state
  std::vector<int> live_;
  std::vector<int> free_;
  int free_count_ = 0;
  double log_ceiling_ = 0;
  double bound_ = 0;

  double budget_ = kInfinity;
  double negligible_ = 0;
  bool failed_ = false;
  int culprit_ = -1;  // the factor that last moved a cost
  int64_t propagations_ = 0;
  std::vector<int> shrunk_, raised_, suspects_, doubted_;
  std::vector<double> least_;
  std::vector<int> tuple_, cursor_;
  std::vector<std::pair<double*, double>> real_trail_;
  std::vector<std::pair<int*, int>> integer_trail_;
};

}  // namespace bracket
