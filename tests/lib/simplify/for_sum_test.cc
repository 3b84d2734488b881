#include "lib/simplify/for_sum.h"

#include <gtest/gtest.h>

#include "lib/simplify/noisy_or_sums.h"
#include "tests/lib/support/random_model.h"
#include "tests/lib/support/sum_checks.h"

namespace bracket {
namespace {

using test::Enumerate;
using test::Truth;

SimplifiedSum CheckedSimplify(const FactorGraph& source, const std::vector<int>& wanted,
                              double flat) {
  const FactorGraph graph = Condition(source, {});
  Editor editor(graph);
  for (const int variable : wanted) editor.Want(variable);
  SimplifiedSum simplified = SimplifyForSum(std::move(editor), {flat, flat > 1 ? 1.0 : 36}, Stop());
  const Truth truth = Enumerate(graph), small = Enumerate(simplified.graph);
  EXPECT_LE(small.log_z, truth.log_z + test::Slack(truth.log_z));
  EXPECT_GE(small.log_z + simplified.slack, truth.log_z - test::Slack(truth.log_z));
  if (truth.log_z == kLogZero) return simplified;
  const Distributions lifted = simplified.Lift(small.marginals);
  for (const int variable : wanted) {
    EXPECT_EQ(lifted[variable].size(), graph.domains[variable]);
    for (size_t state = 0; state < lifted[variable].size(); ++state) {
      EXPECT_NEAR(lifted[variable][state], truth.marginals[variable][state],
                  1e-9 + std::expm1(simplified.slack));
    }
  }
  return simplified;
}

TEST(SimplifyForSum, KeepsZAndTheWantedMarginals) {
  for (uint64_t seed = 0; seed < 320; ++seed) {
    SCOPED_TRACE(seed);
    const FactorGraph graph = test::RandomModel(seed);
    std::vector<int> wanted = test::AllVariables(graph);
    std::erase_if(wanted, [&](int variable) { return (variable + 1) % (1 + seed % 7) != 0; });
    EXPECT_LT(CheckedSimplify(graph, wanted, 0).slack, 1e-13);
    CheckedSimplify(graph, wanted, 1.5);
  }
}

// Four variables of three states, each joined to each, whose states 1 and 2 act alike.
FactorGraph Clique(double first_unary) {
  FactorGraph graph{{3, 3, 3, 3}, {{{0}, {first_unary, 0.5, 0}}}};
  for (int b = 1; b < 4; ++b) {
    for (int a = 0; a < b; ++a)
      graph.factors.push_back({{a, b}, {1.0 + a, 0, 1, 0, 2, 3, 0.5, 2.5, 3.5}});
  }
  return graph;
}

TEST(SimplifyForSum, MergesAlikeStatesUnlessTheyAreWanted) {
  EXPECT_EQ(CheckedSimplify(Clique(0), {1}, 0).graph.domains, std::vector<int>({2, 3, 2, 2}));
}

TEST(SimplifyForSum, DropsNegligibleStatesAndAccountsForThem) {
  const SimplifiedSum simplified = CheckedSimplify(Clique(-80), {}, 0);
  EXPECT_EQ(simplified.graph.variable_count(), 0);
  EXPECT_GT(simplified.slack, 0);
}

TEST(SimplifyForSum, DropsBarrenVariablesWhoseRowsAreRounded) {
  FactorGraph graph = Clique(0);
  // A child of all four, whose rows add up to 1 or to 0.999999.
  graph.domains.push_back(2);
  Factor& child = graph.factors.emplace_back(Factor{{0, 1, 2, 3, 4}});
  for (int row = 0; row < 81; ++row) {
    child.log_values.push_back(std::log(row / 100.0));
    child.log_values.push_back(std::log(1 - row / 100.0 - (row % 7 == 0 ? 1e-6 : 0)));
  }
  const std::vector<int> parents = {0, 1, 2, 3};
  EXPECT_EQ(CheckedSimplify(graph, parents, 0).graph.factors.back().scope.size(), 4);
  const SimplifiedSum rounded = CheckedSimplify(graph, parents, 1e-5);
  EXPECT_EQ(rounded.graph.factors.back().scope.size(), 2);
  EXPECT_NEAR(rounded.slack, 1e-6, 1e-9);
}

TEST(ReassociateNoisyOrs, KeepsEveryPinnedMarginal) {
  int rewritten = 0;
  for (uint64_t seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    const FactorGraph graph =
        seed < 40 ? test::NoisyOrChains(seed) : test::RandomModel(8 * seed + 5);
    std::vector<bool> pinned(graph.domains.size());
    for (size_t variable = 0; variable < pinned.size(); ++variable)
      pinned[variable] = variable < 3 || variable == seed % 20;
    const std::optional<Reassociated> result = ReassociateNoisyOrs(graph, pinned, Stop());
    EXPECT_TRUE(result.has_value() || seed >= 40);
    if (!result) continue;
    ++rewritten;
    const Evidence evidence = {{0, static_cast<int>(seed / 2 % graph.domains[0])}};
    const Truth truth = Enumerate(graph, evidence), after = Enumerate(result->graph, evidence);
    EXPECT_PRED2(test::Close, after.log_z, truth.log_z);
    for (size_t variable = 0; variable < pinned.size(); ++variable) {
      if (!pinned[variable]) continue;
      test::ExpectWithin({after.marginals[variable]}, {truth.marginals[variable]},
                         {after.marginals[variable]});
    }
  }
  EXPECT_GE(rewritten, 40);
}

TEST(ReassociateNoisyOrs, LeavesTablesThatAreOnlyNearlyGates) {
  FactorGraph graph = test::NoisyOrChains(0);
  for (Factor& factor : graph.factors) {
    for (double& value : factor.log_values) value += 1e-9;
  }
  EXPECT_FALSE(ReassociateNoisyOrs(graph, std::vector<bool>(graph.domains.size()), Stop()));
}

}  // namespace
}  // namespace bracket
