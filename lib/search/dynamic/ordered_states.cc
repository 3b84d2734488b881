#include "lib/search/dynamic/ordered_states.h"

#include <algorithm>
#include <cmath>

#include "lib/kernel/slice.h"

namespace bracket {
namespace {

// How much the table differs between states that are `apart`, on a sample of its entries. A zero
// differs from a possible entry by `of_zero`.
double Contrast(const Factor& factor, AxisSplit split, int apart, double of_zero) {
  constexpr int64_t kRows = 8;
  const int64_t rows = split.outer * split.inner;
  double sum = 0;
  for (int64_t row = 0; row < rows; row += 1 + rows / kRows) {
    const double* first =
        &factor.log_values[row / split.inner * split.size * split.inner + row % split.inner];
    for (int state = 0; state < split.size; ++state) {
      const double a = first[state * split.inner];
      const double b = first[(state + apart) % split.size * split.inner];
      if (a != b) sum += std::min(of_zero, std::abs(a - b));
    }
  }
  return sum;
}

}  // namespace

std::vector<bool> FindOrderedStates(const FactorGraph& graph) {
  constexpr double kMuchLess = 0.7;
  std::vector<bool> ordered(graph.domains.size());
  const auto few = [](int size) { return size <= kFewStates; };
  if (std::all_of(graph.domains.begin(), graph.domains.end(), few)) return ordered;
  const double of_zero = std::max(1.0, WidestRange(graph));
  std::vector<double> lead(ordered.size());
  for (const Factor& factor : graph.factors) {
    for (const int variable : factor.scope) {
      if (factor.scope.size() < 2 || few(graph.domains[variable])) continue;
      const AxisSplit split = SplitAt(factor.scope, graph.domains, variable);
      lead[variable] += kMuchLess * Contrast(factor, split, split.size / 3, of_zero) -
                        Contrast(factor, split, 1, of_zero);
    }
  }
  for (size_t variable = 0; variable < lead.size(); ++variable)
    ordered[variable] = lead[variable] > 0;
  return ordered;
}

}  // namespace bracket
