#pragma once

#include <vector>

#include "lib/model/factor_graph.h"
#include "lib/runtime/stop.h"

namespace bracket {

// Guaranteed intervals for marginals from their variables' neighbourhoods, which need no bound on
// Z. A variable's odds are a product over its factors, each a ratio of expectations in a graph
// without that factor (Weitz 2006), so they unfold along self-avoiding walks. Where a walk is cut
// off, any distribution is allowed. The intervals close fast where correlations decay.
class WalkBounds {
 public:
  struct Interval {
    std::vector<double> lower, upper;
    double Width() const;
  };

  // The graph must outlive this object, which holds a second copy of its entries.
  explicit WalkBounds(const FactorGraph& graph);

  // One for each thread.
  class Walker {
   public:
    Walker(const WalkBounds& owner, const Stop& stop);
    // Walks ever further, for about `steps` of roughly a nanosecond. Valid even if stopped.
    Interval Bound(int variable, double steps);

   private:
    static constexpr int kFree = -1;
    static constexpr int kAnyState = -2;

    // Appends the variable's lower and then its upper bounds to `stack_`.
    void PushMarginal(int variable, double influence);
    // Multiplies the bounds at `odds` on P(a) / P(b) by the factor's part.
    void MultiplyOdds(int factor, int variable, double influence, size_t odds);
    void PushNeighbour(int factor, int neighbour, double influence);

    const WalkBounds& owner_;
    const Stop& stop_;
    // For a variable on the walk, the factor by which the walk left it.
    std::vector<int> exits_;
    std::vector<double> stack_;
    double least_influence_ = 0;
    double steps_left_ = 0;
    double next_poll_ = 0;
    bool cut_off_ = false;
  };

 private:
  const FactorGraph& graph_;
  std::vector<std::vector<int>> factors_of_;
  std::vector<double> plain_;  // each factor over its largest entry
  std::vector<size_t> starts_;
  std::vector<double> strengths_;  // how much of a change each factor is likely to pass on
};

}  // namespace bracket
