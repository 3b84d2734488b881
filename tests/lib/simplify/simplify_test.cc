#include <gtest/gtest.h>

#include <numeric>

#include "lib/runtime/random.h"
#include "lib/simplify/for_max.h"
#include "lib/simplify/rules.h"
#include "tests/lib/support/enumeration.h"
#include "tests/lib/support/random_model.h"

namespace bracket::test {
namespace {

// Some assignment of the largest weight.
Assignment BestOf(const FactorGraph& graph) {
  Assignment best(graph.domains.size());
  Assignment states = best;
  for (size_t carry = 0; carry < states.size();) {
    if (graph.LogWeight(states) > graph.LogWeight(best)) best = states;
    for (carry = 0; carry < states.size() && ++states[carry] == graph.domains[carry];) {
      states[carry++] = 0;
    }
  }
  return best;
}

TEST(Simplify, ConditioningAndRenumberingKeepTheSum) {
  for (int seed = 0; seed < 100; ++seed) {
    const FactorGraph graph = RandomModel(seed);
    const Evidence evidence = RandomEvidence(graph, seed);
    std::vector<int> order(graph.domains.size());
    std::iota(order.begin(), order.end(), 0);
    Random(seed).Shuffle(order);
    const FactorGraph renumbered = Renumber(Condition(graph, evidence), order);
    EXPECT_PRED2(Close, Enumerate(renumbered).log_z, Enumerate(graph, evidence).log_z) << seed;
  }
}

TEST(Simplify, FactorRulesKeepTheSum) {
  int changes = 0;
  for (int seed = 0; seed < 300; ++seed) {
    const FactorGraph graph = RandomModel(seed);
    const Evidence evidence = RandomEvidence(graph, seed);
    Editor editor(Condition(graph, evidence));
    while (const auto factor = editor.NextChangedFactor())
      changes += SimplifyFactor(editor, *factor);
    EXPECT_PRED2(Close, Enumerate(std::move(editor).Finish().graph).log_z,
                 Enumerate(graph, evidence).log_z)
        << seed;
  }
  EXPECT_GT(changes, 300);
}

TEST(Simplify, ForMaxKeepsTheOptimumAndLiftsIt) {
  for (int seed = 0; seed < 400; ++seed) {
    const FactorGraph graph = RandomModel(seed);
    const Evidence evidence = RandomEvidence(graph, seed);
    const double truth = Enumerate(graph, evidence).log_mpe;
    const Simplified small = SimplifyForMax(Editor(Condition(graph, evidence)), Stop());
    const Assignment best = BestOf(small.graph);
    ASSERT_PRED2(Close, small.graph.LogWeight(best), truth) << seed;
    if (truth == kLogZero) continue;
    const Assignment lifted = small.trail.Lift(best);
    EXPECT_PRED2(Close, graph.LogWeight(WithEvidence(lifted, evidence)), truth) << seed;
    EXPECT_EQ(small.trail.Project(lifted), best) << seed;
  }
}

}  // namespace
}  // namespace bracket::test
