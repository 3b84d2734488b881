#pragma once

#include <functional>
#include <memory>
#include <queue>
#include <vector>

#include "lib/search/aobb.h"
#include "lib/search/deepening.h"

namespace bracket {

// Lists assignments best first, by Lawler's partitioning on an AND/OR search space. What is left
// after listing one falls into branches: those that agree with it down to some variable and differ
// there. The best of a branch differs only in that variable's subtree, so finding it takes an
// AND/OR search of that subtree alone, and none where the tables are exact. Those searches share
// one cache, and are put off for as long as the branch's bound allows.
class RankedSearch {
 public:
  // Hears of each assignment once, not always in order, and returns the weight that later ones must
  // exceed to matter.
  using Listener = std::function<double(const Assignment&)>;

  // `best` is an optimal assignment of the tree's graph, and counts as one of the `count` wanted.
  RankedSearch(std::shared_ptr<const SearchSpace> space, Assignment best, int count,
               std::shared_ptr<MemoryBudget> memory);

  // `floor` is as the listener would say now.
  SearchProgress Run(const Stop& stop, double floor, const Listener& listener);

  // A bound on every assignment that the listener has not heard of, but for `best`.
  double LogUnlisted() const;
  int64_t nodes() const { return search_.nodes(); }

 private:
  struct Branch {
    double cost;  // of its best assignment, or a bound on that
    double base;  // that cost without the subtrees of the variable's children
    int source;   // in assignments_: the one that it leaves, or its own best once `found`
    int variable;
    int state;
    bool found;

    // The cheapest is on top, and of tied ones any that needs no more work.
    bool operator<(const Branch& other) const {
      return cost != other.cost ? cost > other.cost : found < other.found;
    }
  };

  // The cost at which an assignment stops mattering.
  double Limit() const;
  void NoteExact(double cost);
  // Finds the branch's best assignment, or raises its bound to the threshold. False if cut short.
  bool Resolve(Branch& branch, const Stop& stop);
  // Adds the branches that leave a found one's assignment below its variable.
  void Split(const Branch& branch);
  bool ReserveRoom();

  const std::shared_ptr<const SearchSpace> space_;
  const std::shared_ptr<MemoryBudget> memory_;
  const int count_;
  Aobb search_;
  std::vector<Assignment> assignments_;
  std::priority_queue<Branch> branches_;
  std::priority_queue<double> least_costs_;  // the `count_` least among assignments known to exist
  double floor_ = kLogZero;
  double least_dropped_ = kInfinity;
  Deepening deepening_;
  double threshold_ = 0;  // branches are searched for assignments that cost less
  double work_at_threshold_ = -1;
  Reservation reservation_;
};

}  // namespace bracket
