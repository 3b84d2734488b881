#include <gtest/gtest.h>

#include "lib/search/annealer.h"
#include "lib/search/neighbourhood_search.h"
#include "tests/lib/support/enumeration.h"
#include "tests/lib/support/random_model.h"

namespace bracket::test {
namespace {

TEST(Annealer, ReachesTheOptimumOfMostSmallModels) {
  int reached = 0;
  for (int seed = 0; seed < 80; ++seed) {
    const FactorGraph graph = RandomModel(seed);
    Annealer annealer(graph, seed);
    double best = kLogZero;
    for (int run = 0; run < 18; ++run) {
      ASSERT_TRUE(annealer.Anneal(Assignment(graph.domains.size(), -1), Stop()));
      best = std::max(best, graph.LogWeight(annealer.assignment()));
    }
    reached += Close(best, Enumerate(graph).log_mpe);
  }
  EXPECT_GE(reached, 64);
}

TEST(NeighbourhoodSearch, NeverLosesWeightAndReachesTheOptimum) {
  const Stop never;
  Workers workers(1);
  const Resources resources{never, workers, std::make_shared<MemoryBudget>(1 << 30)};
  for (int seed = 0; seed < 80; ++seed) {
    const FactorGraph graph = Condition(RandomModel(seed), {});
    const double truth = Enumerate(graph).log_mpe;
    NeighbourhoodSearch search(graph, seed);
    Assignment assignment(graph.domains.size());
    for (int step = 0; step < 200 && !Close(graph.LogWeight(assignment), truth); ++step) {
      const double before = graph.LogWeight(assignment);
      search.Step(assignment, resources);
      EXPECT_GE(graph.LogWeight(assignment), before - Slack(before) - 2e-7) << seed;
    }
    EXPECT_PRED2(Close, graph.LogWeight(assignment), truth) << seed;
  }
}

}  // namespace
}  // namespace bracket::test
