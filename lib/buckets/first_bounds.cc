#include "lib/buckets/first_bounds.h"

#include <algorithm>
#include <utility>

#include "lib/kernel/log_sum.h"
#include "lib/kernel/slice.h"

namespace bracket {
namespace {

void AddMaxima(const Factor& factor, AxisSplit split, std::span<double> sums) {
  for (int state = 0; state < split.size; ++state) {
    double most = kLogZero;
    for (int64_t outer = 0; outer < split.outer; ++outer) {
      const double* run = &factor.log_values[(outer * split.size + state) * split.inner];
      most = std::max(most, *std::max_element(run, run + split.inner));
    }
    sums[state] += most;
  }
}

}  // namespace

FirstBounds BoundInOnePass(const FactorGraph& graph, const Evidence& evidence, const Stop& stop) {
  constexpr int kPoll = 4096;
  Assignment states(graph.domains.size(), -1);
  for (const Observation& seen : evidence) states[seen.variable] = seen.state;
  long double upper = graph.log_constant;
  // Each variable's factors, as a linked list.
  std::vector<int> heads(states.size(), -1), next(graph.factors.size());
  for (int index = 0; index < graph.factors.size(); ++index) {
    if (index % kPoll == kPoll - 1 && stop.Reached()) return {};
    const Factor& factor = graph.factors[index];
    int last = -1;
    for (const int variable : factor.scope)
      last = states[variable] < 0 ? std::max(last, variable) : last;
    if (last < 0) {
      upper += factor.log_values[TableIndex(factor.scope, graph.domains, states)];
    } else {
      next[index] = std::exchange(heads[last], index);
    }
  }
  std::vector<double> maxima, given;
  for (int variable = 0; variable < states.size(); ++variable) {
    if (variable % kPoll == kPoll - 1 && stop.Reached()) return {};
    if (states[variable] >= 0) continue;
    maxima.assign(graph.domains[variable], 0);
    given = maxima;
    for (int index = heads[variable]; index >= 0; index = next[index]) {
      const Factor& factor = graph.factors[index];
      AddMaxima(factor, SplitAt(factor.scope, graph.domains, variable), maxima);
      AddSlice(ViewOf(factor), graph.domains, states, variable, given);
    }
    upper += LogSumExp(maxima);
    states[variable] = ArgMax(given);
  }
  return {static_cast<double>(upper), std::move(states)};
}

}  // namespace bracket
