#pragma once

#include <span>
#include <vector>

#include "lib/buckets/cuts/spin_program.h"

namespace bracket {

// Finds the cycle inequalities (Barahona and Mahjoub 1986) that a fractional solution violates.
// Each edge has an agreement in [-1, 1]: the mean product of the spins at its ends. Around any
// cycle an even number of edges disagree, so with signs whose product is -1,
//   sum of sign * agreement <= length - 2.
// The last node is a fixed spin: its edges carry the other spins' own means.
class CycleFinder {
 public:
  struct Edge {
    int first, second;
    int index;  // of its agreement
  };

  CycleFinder(int nodes, std::span<const Edge> edges);

  // The most violated cycle found among the `reach` nodes nearest to `start`, or none.
  std::vector<Term> Find(int start, std::span<const double> agreements, int reach);

  // Spins, as 0 for +1 and 1 for -1, that satisfy a spanning forest of the most decided edges.
  std::vector<int> Round(std::span<const double> agreements) const;

 private:
  struct Arc {
    int to;
    int index;
  };
  struct Label {
    double distance;
    int search = -1;  // the call that last reached it
    int parent;
    Term term;  // of the edge from its parent
    bool odd;
    bool settled;
  };

  std::vector<int> first_arc_;
  std::vector<Arc> arcs_;
  std::vector<Label> labels_;
  std::vector<std::pair<double, int>> heap_;
  int searches_ = 0;
};

}  // namespace bracket
