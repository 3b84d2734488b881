#include "lib/search/dynamic/dynamic_search.h"

#include <gtest/gtest.h>

#include "lib/runtime/random.h"
#include "lib/search/dynamic/ordered_states.h"
#include "lib/simplify/reindex.h"
#include "tests/lib/support/enumeration.h"
#include "tests/lib/support/random_model.h"

namespace bracket::test {
namespace {

void ExpectOptimum(const FactorGraph& graph, double floor_below_truth, int64_t memory_bytes) {
  const double truth = Enumerate(graph).log_mpe;
  const Stop never;
  Workers workers(1);
  DynamicSearch search(graph, {never, workers, std::make_shared<MemoryBudget>(memory_bytes)});
  const Assignment no_guide(graph.domains.size(), -1);
  double best = kLogZero;
  for (auto progress = DynamicSearch::Progress::kPaused;
       progress != DynamicSearch::Progress::kFinished;) {
    progress = search.Run(truth - floor_below_truth, no_guide, Stop(never, 2e-5));
    if (progress == DynamicSearch::Progress::kFound) {
      EXPECT_GT(graph.LogWeight(search.found()), best - Slack(best));
      best = graph.LogWeight(search.found());
    }
    ASSERT_GE(std::max(best, search.LogUpper()), truth - Slack(truth));
  }
  EXPECT_PRED2(Close, best, truth);
}

TEST(DynamicSearch, AgreesWithEnumeration) {
  for (int seed = 0; seed < 600; ++seed) {
    SCOPED_TRACE(seed);
    const FactorGraph model = RandomModel(seed);
    ExpectOptimum(Condition(model, RandomEvidence(model, seed)),
                  std::array{kInfinity, 1e4, 0.01}[seed % 3], seed % 5 == 0 ? 0 : 1 << 24);
  }
}

TEST(DynamicSearch, UsesItsFrontierOnDenseModels) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    FactorGraph graph{std::vector<int>(9, 3)};
    for (int second = 1; second < 9; ++second) {
      for (int first = 0; first < second; ++first) {
        Factor& factor =
            graph.factors.emplace_back(Factor{{first, second}, std::vector<double>(9)});
        for (double& value : factor.log_values) value = random.Uniform();
      }
    }
    ExpectOptimum(graph, 100, 1 << 24);
  }
}

TEST(DynamicSearch, HalvesStatesThatLieOnAScale) {
  constexpr int kStates = 16;
  for (uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const bool smooth = seed % 4 != 0;
    FactorGraph graph{std::vector<int>(4, kStates)};
    for (int second = 1; second < 4; ++second) {
      for (int first = 0; first < second; ++first) {
        Factor& factor = graph.factors.emplace_back(Factor{{first, second}});
        const int apart = 5 + random.Below(6);
        for (int entry = 0; entry < kStates * kStates; ++entry) {
          const bool clash = std::abs(entry / kStates - entry % kStates) < apart;
          factor.log_values.push_back(-random.Uniform() - (smooth && clash ? 9 : 0));
        }
      }
    }
    EXPECT_EQ(FindOrderedStates(graph), std::vector<bool>(4, smooth));
    ExpectOptimum(graph, 100, 1 << 24);
  }
}

}  // namespace
}  // namespace bracket::test
