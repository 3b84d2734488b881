#include "lib/simplify/variable_rules.h"

#include <algorithm>

#include "lib/kernel/slice.h"

namespace bracket {
namespace {

// Deletes the states that can give way to `champion` in any assignment and gain `margin` by it
// (Goldstein's dead-end elimination).
bool DropStatesDominatedBy(Editor& editor, int variable, int champion, double margin) {
  const std::vector<double>& unary = editor.unary(variable);
  const int size = static_cast<int>(unary.size());
  // The most that each state can gain over the champion.
  std::vector<double> gains(size);
  for (int state = 0; state < size; ++state) gains[state] = unary[state] - unary[champion];
  std::vector<double> most(size);
  for (const int index : editor.FactorsOf(variable)) {
    const Factor& factor = editor.factor(index);
    const AxisSplit split = SplitAt(factor.scope, editor.domains(), variable);
    std::fill(most.begin(), most.end(), -std::numeric_limits<double>::max() / 1e9);
    for (int64_t outer = 0; outer < split.outer; ++outer) {
      const double* block = &factor.log_values[outer * size * split.inner];
      const double* rival = block + champion * split.inner;
      for (int state = 0; state < size; ++state, block += split.inner) {
        double best = most[state];
        // Two zeros give NaN, which loses the comparison, as an impossible entry should.
        for (int64_t i = 0; i < split.inner; ++i) best = std::max(best, block[i] - rival[i]);
        most[state] = best;
      }
    }
    for (int state = 0; state < size; ++state) gains[state] += most[state];
    if (std::count(gains.begin(), gains.end(), kInfinity) + 1 == size) return false;
  }
  std::vector<int> kept;
  for (int state = 0; state < size; ++state) {
    if (state == champion || !(gains[state] <= -margin)) kept.push_back(state);
  }
  if (kept.size() == size) return false;
  editor.Keep(variable, std::move(kept));
  return true;
}

}  // namespace

bool DropDominatedStates(Editor& editor, int variable, double margin) {
  constexpr int kFewStates = 4;
  const int size = editor.domains()[variable];
  if (size > kFewStates) {
    return DropStatesDominatedBy(editor, variable, ArgMax(editor.unary(variable)), margin);
  }
  for (int champion = 0; champion < size; ++champion) {
    if (DropStatesDominatedBy(editor, variable, champion, margin)) return true;
  }
  return false;
}

bool EliminateIfCheap(Editor& editor, int variable, Reduction reduction) {
  constexpr int kMostFactors = 8;
  constexpr int kMostNeighbours = 24;
  if (editor.ListedFactors(variable) > 8 * kMostFactors && !editor.Neighbours(variable, 2)) {
    return false;
  }
  const std::vector<int>& factors = editor.FactorsOf(variable);
  if (factors.size() > kMostFactors) return false;
  const std::optional<Scope> neighbours = editor.Neighbours(variable, kMostNeighbours);
  if (!neighbours) return false;
  double entries = 0;
  size_t widest = 1;
  for (const int index : factors) {
    entries += static_cast<double>(editor.factor(index).log_values.size());
    widest = std::max(widest, editor.factor(index).scope.size());
  }
  // With at most one neighbour outside its widest factor, the step cannot raise the treewidth.
  if (neighbours->size() > widest) return false;
  const double size = TableSize(*neighbours, editor.domains());
  if (size > std::max(entries, 16.0) || size * editor.domains()[variable] > 16 * entries + 4096) {
    return false;
  }
  editor.Eliminate(variable, reduction);
  return true;
}

}  // namespace bracket
