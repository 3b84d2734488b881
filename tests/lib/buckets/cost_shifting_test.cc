#include <gtest/gtest.h>

#include <numeric>

#include "lib/buckets/cost_shifter.h"
#include "lib/buckets/cuts/clique_relaxation.h"
#include "lib/buckets/cuts/cycle_relaxation.h"
#include "lib/simplify/reindex.h"
#include "tests/lib/support/enumeration.h"
#include "tests/lib/support/random_model.h"

namespace bracket::test {
namespace {

TEST(CostShifter, LowersTheBoundAndKeepsWhatIsAboveTheFloor) {
  const Stop never;
  Workers workers(1);
  const Resources resources{never, workers, std::make_shared<MemoryBudget>(1 << 30)};
  int pruned = 0;
  for (int seed = 0; seed < 240; ++seed) {
    SCOPED_TRACE(seed);
    const FactorGraph model = RandomModel(seed);
    std::vector<int> order(model.domains.size());
    std::iota(order.begin(), order.end(), 0);
    const FactorGraph graph = Renumber(model, order);
    const Truth truth = Enumerate(graph);
    const CostShifter::Pointer shifter =
        seed % 3 == 0
            ? *CostShifter::OnFactors(graph, resources)
            : *CostShifter::OnJoinGraph(
                  graph, *PlanMiniBuckets(graph, BucketLimits{.variables = 2 + seed % 3}, never),
                  resources);
    for (int sweep = 0; sweep < 6; ++sweep) {
      const double before = shifter->LogBound();
      shifter->Sweep(never);
      EXPECT_LE(shifter->LogBound(), before + Slack(before));
      EXPECT_GE(shifter->LogBound(), truth.log_mpe - Slack(truth.log_mpe));
    }
    EXPECT_PRED2(Close, Enumerate(shifter->Result()).log_z, truth.log_z);
    const double possible = shifter->PossibleShare();
    shifter->Converge(4, 0, never, truth.log_mpe - 1e-6);
    pruned += shifter->PossibleShare() < possible;
    FactorGraph restricted = graph;
    for (const Factor& deletion : shifter->DeletedStates()) restricted.factors.push_back(deletion);
    EXPECT_PRED2(Close, Enumerate(restricted).log_mpe, truth.log_mpe);
    EXPECT_PRED2(Close, Enumerate(shifter->Result()).log_mpe, truth.log_mpe);
  }
  EXPECT_GT(pruned, 100);
}

FactorGraph RandomBinaryModel(int seed) {
  Random random(seed);
  FactorGraph graph{std::vector<int>(10, 2)};
  for (int count = 12 + random.Below(20); count > 0; --count) {
    Scope scope(10);
    std::iota(scope.begin(), scope.end(), 0);
    random.Shuffle(scope);
    scope.resize(seed % 2 == 0 ? 2 : 1 + random.Below(4));
    std::sort(scope.begin(), scope.end());
    Factor factor{scope, std::vector<double>(size_t{1} << scope.size())};
    for (double& value : factor.log_values) {
      value = seed % 3 == 0 && random.Below(8) == 0 ? kLogZero : 4 * random.Uniform();
    }
    graph.factors.push_back(std::move(factor));
  }
  return graph;
}

TEST(CycleRelaxation, BoundsTheOptimumAndImpliesOnlyWhatItMeets) {
  size_t implied = 0;
  for (int seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    const FactorGraph graph = RandomBinaryModel(seed);
    ASSERT_TRUE(CycleRelaxation::Applies(graph));
    const double truth = Enumerate(graph).log_mpe;
    CycleRelaxation relaxation(graph, seed);
    for (int round = 0; round < 8; ++round) {
      ASSERT_TRUE(relaxation.Advance(Stop()));
      ASSERT_GE(relaxation.LogBound(), truth - Slack(truth));
    }
    FactorGraph fixed = graph;
    for (const Factor& factor : relaxation.Implied(truth - 1e-6)) fixed.factors.push_back(factor);
    implied += fixed.factors.size() - graph.factors.size();
    EXPECT_PRED2(Close, Enumerate(fixed).log_mpe, truth);
  }
  EXPECT_GT(implied, 500);
}

TEST(CycleRelaxation, ClosesAFrustratedRing) {
  FactorGraph ring{std::vector<int>(9, 2)};
  for (int variable = 0; variable < 8; ++variable)
    ring.factors.push_back({{variable, variable + 1}, {0, 1, 1, 0}});
  ring.factors.push_back({{0, 8}, {0, 1, 1, 0}});
  CycleRelaxation relaxation(ring, 0);
  EXPECT_NEAR(relaxation.LogBound(), 9, 1e-9);
  for (int round = 0; round < 40; ++round) relaxation.Advance(Stop());
  EXPECT_NEAR(relaxation.LogBound(), 8, 1e-3);
}

// Each variable is left out at a cost, or takes one of two resources that others may conflict with.
TEST(CliqueRelaxation, BoundsPackingProblemsMoreTightlyThanTheirFactors) {
  int tight = 0;
  for (int seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    FactorGraph graph{std::vector<int>(8, 3)};
    const double hard = seed % 2 == 0 ? kLogZero : -20;
    for (int second = 0; second < 8; ++second) {
      graph.factors.push_back({{second}, {-random.Uniform(), 0, -0.1 * random.Uniform()}});
      for (int first = 0; first < second; ++first) {
        if (random.Below(4) > 0)
          graph.factors.push_back({{first, second}, {0, 0, 0, 0, hard, 0, 0, 0, hard}});
      }
    }
    graph.factors.push_back({{0, 3, 5}, std::vector<double>(27)});
    graph.factors.back().log_values[random.Below(27)] = hard;
    const double truth = Enumerate(graph).log_mpe;
    const auto relaxation = CliqueRelaxation::Make(graph, truth - 0.5, seed);
    ASSERT_NE(relaxation, nullptr);
    for (int round = 0; round < 12; ++round) {
      ASSERT_TRUE(relaxation->Advance(Stop()));
      ASSERT_GE(relaxation->LogBound(), truth - Slack(truth));
    }
    tight += relaxation->LogBound() < truth + 0.05;
  }
  EXPECT_GT(tight, 20);
  EXPECT_EQ(CliqueRelaxation::Make(RandomBinaryModel(2), -100, 0), nullptr);
}

}  // namespace
}  // namespace bracket::test
