#pragma once

#include <vector>

#include "lib/model/factor_graph.h"
#include "lib/runtime/random.h"
#include "lib/runtime/resources.h"
#include "lib/simplify/reindex.h"

namespace bracket {

// Large neighbourhood search: frees a connected region, fixes the rest, and solves it again with
// mini-buckets and AND/OR search. Regions grow while that succeeds within the effort allowed. When
// gains end, it improves a rival assignment from a random start, takes the best mixture of the two,
// and in time raises the effort.
class NeighbourhoodSearch {
 public:
  // The graph must outlive it.
  NeighbourhoodSearch(const FactorGraph& graph, uint64_t seed);

  static double Bytes(const FactorGraph& graph) {
    return 32.0 * static_cast<double>(graph.factors.size());
  }

  // Solves one region. `assignment` may have weight zero, and never loses more than 1e-8 for each
  // variable.
  void Step(Assignment& assignment, const Resources& resources);

 private:
  static constexpr double kLeastEffort = 2e4;

  void ClearRegion();
  void Free(int variable, std::vector<int> states);
  void ChooseRegion();
  FactorGraph Subproblem(const Assignment& assignment);
  // Returns whether the region was solved to the end.
  bool Resolve(Assignment& assignment, double effort, const Resources& resources);
  void MixWithRival(Assignment& assignment, const Resources& resources);
  void RaiseEffort();

  const FactorGraph& graph_;
  const std::vector<std::vector<int>> factors_of_;
  Random random_;
  Reindexer reindexer_;
  std::vector<int> region_;
  std::vector<std::vector<int>> choices_;  // the states open to each, its current one among them
  std::vector<int> places_;                // of each variable in the region, or -1
  std::vector<int> visits_;                // of each variable, to spread the regions evenly
  Assignment rival_;                       // empty while the caller's assignment is being improved
  double size_ = 12;
  double effort_ = kLeastEffort;
  double highest_effort_ = 16 * kLeastEffort;
  double effort_spent_ = 0;  // on rivals, since the effort last changed
  double fruitless_ = 0;     // variables freed since the last gain
};

}  // namespace bracket
