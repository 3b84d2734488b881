#pragma once

#include <memory>

#include "lib/solve/heuristic.h"
#include "lib/solve/mpe/workspace.h"

namespace bracket {

// One way of closing an MPE's gap. The schedule runs it in slices, on one thread at a time.
class Method {
 public:
  struct Report {
    // How much of the schedule's time it deserves now, from 0 to about 1. At 0 it rests until
    // there is a new stage or a better assignment.
    double promise = 0;
    // The best bound that it has proved itself. The further that lags, the less time it gets.
    double log_upper = kLogZero;
  };

  virtual ~Method() = default;

  virtual const char* name() const = 0;
  // Works until `slice`, or for longer to finish a step that cannot pause.
  virtual Report Run(const Stop& slice) = 0;
  // Whether another thread would be of more use in its loops than in another method. Thread-safe.
  virtual bool WantsHelp() const { return false; }
};

// Whether `newer` is enough of a gain to give up the work done on `stage`, which may be null.
inline bool Supersedes(const Stage& newer, const Stage* stage) {
  return stage == nullptr || 10 * newer.entries < 8 * stage->entries;
}

// Dual ascent, which deletes the states that cannot beat the incumbent.
std::unique_ptr<Method> MakeDualAscent(Workspace& workspace);
// The same over the clusters of a join graph.
std::unique_ptr<Method> MakeJoinGraphAscent(Workspace& workspace);
// Cost shifting over frustrated cycles, which fixes and merges variables.
std::unique_ptr<Method> MakeCyclePursuit(Workspace& workspace);
// Cost shifting over cliques of states that exclude each other.
std::unique_ptr<Method> MakeCliquePursuit(Workspace& workspace);
// Ever better orders and larger mini-bucket tables, with AND/OR search under each.
std::unique_ptr<Method> MakeBucketSearch(Workspace& workspace);
// Branch and bound with a dynamic order.
std::unique_ptr<Method> MakeDynamicSearch(Workspace& workspace);
// Search under the model's shared tables, if it has any.
std::unique_ptr<Method> MakeSharedSearch(Workspace& workspace,
                                         std::shared_ptr<const Heuristic> shared);
// These two only find assignments.
std::unique_ptr<Method> MakeAnnealing(Workspace& workspace, uint64_t seed);
std::unique_ptr<Method> MakeNeighbourhoods(Workspace& workspace, uint64_t seed);

}  // namespace bracket
