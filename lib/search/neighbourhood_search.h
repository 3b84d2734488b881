#pragma once

#include <vector>

#include "lib/model/factor_graph.h"
#include "lib/runtime/random.h"
#include "lib/runtime/resources.h"
#include "lib/simplify/reindex.h"

namespace bracket {

// Large neighbourhood search: frees a connected region, fixes the rest, and solves it again with
// mini-buckets and AND/OR search. Regions grow while that succeeds within the effort allowed, and
// the effort doubles whenever the graph has been covered a few times with no gain.
class NeighbourhoodSearch {
 public:
  // The graph must outlive it.
  NeighbourhoodSearch(const FactorGraph& graph, uint64_t seed);

  static double Bytes(const FactorGraph& graph) {
    return 32.0 * static_cast<double>(graph.factors.size());
  }

  // Solves one region of `assignment` again. It may have weight zero, and never gets worse.
  void Step(Assignment& assignment, const Resources& resources);

 private:
  // Sets region_ and places_.
  void ChooseRegion();
  FactorGraph Subproblem(const Assignment& assignment);
  // Returns whether the region was solved to the end.
  bool Resolve(Assignment& assignment, const Resources& resources);

  const FactorGraph& graph_;
  const std::vector<std::vector<int>> factors_of_;
  Random random_;
  Reindexer reindexer_;
  std::vector<int> region_;
  std::vector<int> places_;  // of each variable in the region, or -1
  std::vector<int> visits_;  // of each variable, to spread the regions evenly
  double size_ = 12;
  double effort_ = 2e4;
  double fruitless_ = 0;  // variables freed since the last gain or change of effort
};

}  // namespace bracket
