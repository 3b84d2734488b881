#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lib/kernel/pair_sum.h"
#include "lib/model/factor_graph.h"

namespace bracket {

// Where a table's entries lie. The `lanes` are its fastest variables, padded with zeros to whole
// vectors; a product runs in vectors if each table has either the same lanes or none of them.
struct TableLayout {
  Scope scope;                   // ascending
  std::vector<int64_t> strides;  // of each of those
  std::vector<int> lanes;        // fastest first
  int64_t entries = 1;           // padding included
  bool padded = false;

  int64_t StrideOf(int variable) const;
  bool HasAnyOf(std::span<const int> variables) const;
};

// Chooses layouts, knowing for each variable the step that sums it out.
class LayoutPlanner {
 public:
  LayoutPlanner(std::span<const int> domains, std::vector<int> last_steps);

  // The lanes that make a product fastest, counting the copies that inputs with other lanes need.
  // They are all in `out` or all summed, and empty for a product that is better done in scalars.
  std::vector<int> ChooseLanes(const TableLayout& x, const TableLayout& y, const Scope& out) const;

  // A table over both. After the lanes come the variables that are summed soonest, so that the
  // next product reads in sequence.
  TableLayout Lay(const Scope& scope, const std::vector<int>& lanes) const;

  // The kernel's axes for out = sum of x * y, the lanes last. Tables that have any of the `lanes`
  // have them as their own.
  std::vector<PairSum::Axis> AxesOf(const TableLayout& x, const TableLayout& y,
                                    const TableLayout& out, const std::vector<int>& lanes) const;

 private:
  double Padded(std::span<const int> lanes) const;
  // Enough of the candidates to fill vectors, those that live longest first.
  std::vector<int> LongestLived(std::vector<int> candidates) const;

  std::span<const int> domains_;
  std::vector<int> last_steps_;
  int width_ = SumTiles::Width();
};

}  // namespace bracket
