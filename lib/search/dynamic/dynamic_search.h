#pragma once

#include <deque>
#include <optional>
#include <queue>
#include <vector>

#include "lib/runtime/resources.h"
#include "lib/search/dynamic/soft_propagator.h"

namespace bracket {

// Branch and bound that picks each variable by the failures it has caused, and shifts costs at each
// node. Short depth-first probes start from the best node of a frontier (hybrid best-first search,
// Allouche et al. 2015), so the bound keeps moving. Once memory is short, probes run to their end.
class DynamicSearch {
 public:
  enum class Progress { kPaused, kFound, kFinished };

  // The resources' stop ends the search for good.
  DynamicSearch(const FactorGraph& graph, Resources resources);

  // Looks for an assignment of log weight above `floor`, and above every earlier floor and find.
  // Where states tie, those of `guide` come first.
  Progress Run(double floor, const Assignment& guide, const Stop& slice);

  const Assignment& found() const { return found_; }
  // Holds for all assignments but those at or below the highest floor or find.
  double LogUpper() const;
  int64_t nodes() const { return nodes_; }

 private:
  // A branch: the variable keeps only some states, or gives them up.
  struct Decision {
    int64_t parent;  // in decisions_, or -1
    int variable;
    SoftPropagator::Range states;
    bool takes;
  };
  struct Open {
    double bound;
    int64_t decision;

    bool operator<(const Open& other) const {
      return bound != other.bound ? bound > other.bound : decision < other.decision;
    }
  };
  struct Level {
    SoftPropagator::Mark mark;
    double bound;  // before the branch
    Decision decision;
  };

  bool Apply(const Decision& decision);
  int ChooseVariable() const;
  // The most promising state, or the half of a long scale that holds it.
  SoftPropagator::Range ChooseStates(int variable, const Assignment& guide) const;
  // Goes to the next branch of this probe, or to the frontier. False if nothing is left.
  bool Backtrack();
  bool StartProbe();
  // Puts the probe's open branches on the frontier. False if there is no memory for that.
  bool SuspendProbe();

  const Resources resources_;
  SoftPropagator propagator_;
  const std::vector<bool> ordered_;  // the variables whose states are halved
  std::optional<SoftPropagator::Mark> root_;
  double budget_ = kInfinity;
  bool consistent_ = false;  // whether the current node has survived its propagation
  Assignment found_;

  std::vector<Level> path_;
  Open probe_ = {0, -1};
  std::priority_queue<Open> frontier_;
  std::deque<Decision> decisions_;
  std::vector<Reservation> reservations_;
  size_t reserved_decisions_ = 0;

  int last_conflict_ = -1;
  int64_t nodes_ = 0;
  int64_t backtracks_left_ = 4;
  int64_t backtracks_per_probe_ = 4;
  int64_t replayed_ = 0;
};

}  // namespace bracket
