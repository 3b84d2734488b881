#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "lib/search/context_cache.h"
#include "lib/search/lookahead.h"
#include "lib/search/progress.h"
#include "lib/search/search_space.h"
#include "lib/search/solution_store.h"

namespace bracket {

// Depth-first AND/OR branch and bound with context caching, and optionally look-ahead. It can be
// paused, and restarted with another floor; what it has cached stays valid.
class Aobb {
 public:
  // Caches in up to `cache_bytes` of `memory`.
  Aobb(std::shared_ptr<const SearchSpace> space, const std::shared_ptr<MemoryBudget>& memory,
       double cache_bytes);

  // Looks ahead from every variable. Call it before Start.
  void SetLookahead(const std::shared_ptr<const Lookahead>& lookahead);
  // Looks ahead from one, over pruned subtrees. Allowed at any pause.
  void SetLookahead(int variable, const std::shared_ptr<const Lookahead>& lookahead);

  // For marginal MAP: how far the tables overstate the sum over the subtree of `top`, one of a
  // node's sums, when the variables above it are in `states`. It adds its nanoseconds to `work`.
  using SumCost = std::function<double(int top, std::span<const int> states, int64_t& work)>;
  void SetSumCost(SumCost cost) { sum_cost_ = std::move(cost); }

  // Solves only the subproblem at a searched `variable`, whose ancestors are as in `states`. If it
  // can cost less than `budget`, returns the least cost and writes the searched variables' states.
  // Otherwise returns a bound of at least `budget`. Empty if stopped or out of memory. Not to be
  // mixed with Start.
  std::optional<double> SolveBelow(int variable, Assignment& states, double budget,
                                   const Stop& stop);

  // Starts to look for the best assignment among those of log weight above `floor`.
  void Start(double floor);
  void RaiseFloor(double floor);
  // Searches until `stop` or until work() reaches `most_work`.
  SearchProgress Run(const Stop& stop, double most_work = kInfinity);

  // A bound on every assignment, below the floor or not. Once finished, it is either at most the
  // floor or the weight of the first of Assignments().
  double LogUpper() const;
  // The best that the search has found so far, completed greedily: none, one or two.
  std::vector<Assignment> Assignments() const;

  struct PathStep {
    int variable;
    int state;
    double budget;  // what the subproblem at the variable has to cost less than
  };
  // The AND nodes of a paused search, from the root down.
  std::vector<PathStep> Path() const;
  // How often the variable's states have been costed.
  int64_t visits(int variable) const { return frames_[variable].visits; }

  int64_t nodes() const { return nodes_; }
  // About the nanoseconds spent, but repeatable.
  double work() const { return static_cast<double>(kNodeWork * nodes_ + lookahead_work_); }

 private:
  static constexpr int64_t kNodeWork = 60;

  struct Choice {
    double cost;  // with the bounds of its children
    int state;
  };
  // An OR node on the path, and the AND node below it that is being solved.
  struct Frame {
    double budget;  // only cheaper solutions matter
    double best;    // the cost of `solution`
    double failed;  // the least bound among the states that gave none
    double total;   // of the current state: its cost, its solved children, the others' bounds
    uint32_t solution;
    int next;   // among the choices
    int count;  // of the choices
    int child;  // being solved
    int64_t nodes_before;
    int64_t visits;
    const Lookahead* lookahead;
    Choice* choices;
    double* bounds;      // for each child, by state
    uint32_t* children;  // the solutions of the current state's children
  };

  void Enter(int variable, double budget);
  // Moves to the next state worth trying. False if there is none.
  bool Choose(int variable);
  ContextCache::Result Leave(int variable);
  double& ChildBound(int variable, int child) const;
  bool MakeRoomForSolutions();

  const std::shared_ptr<const SearchSpace> space_;
  std::vector<std::shared_ptr<const Lookahead>> lookaheads_;
  Lookahead::Scratch scratch_;
  SumCost sum_cost_;
  Cursor cursor_;
  ContextCache cache_;
  SolutionStore solutions_;
  std::vector<Frame> frames_;
  std::vector<Choice> choices_;
  std::vector<double> bounds_;
  std::vector<double> costs_;
  std::vector<uint32_t> child_solutions_;
  int top_;           // where the search began
  int current_ = -1;  // the deepest variable on the path, with no state chosen or a child to solve
  ContextCache::Result result_ = {0, 0};  // of the root, once there is no path
  int64_t nodes_ = 0;
  int64_t lookahead_work_ = 0;
};

}  // namespace bracket
