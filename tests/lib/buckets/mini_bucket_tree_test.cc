#include "lib/buckets/mini_bucket_tree.h"

#include <gtest/gtest.h>

#include <numeric>

#include "lib/simplify/reindex.h"
#include "tests/lib/support/enumeration.h"
#include "tests/lib/support/random_model.h"

namespace bracket::test {
namespace {

class MiniBucketTreeTest : public testing::Test {
 protected:
  void Load(int seed) {
    const FactorGraph model = RandomModel(seed);
    std::vector<int> order(model.domains.size());
    std::iota(order.begin(), order.end(), 0);
    graph_ = std::make_shared<FactorGraph>(Renumber(model, order));
  }

  std::shared_ptr<const MiniBucketTree> Build(BucketLimits limits, Relaxation relaxation,
                                              bool match) {
    return *MiniBucketTree::Build(graph_, *PlanMiniBuckets(*graph_, limits, never_), relaxation,
                                  match, resources_);
  }

  std::shared_ptr<const FactorGraph> graph_;
  Stop never_;
  Workers workers_{1};
  Resources resources_{never_, workers_, std::make_shared<MemoryBudget>(1 << 30)};
};

TEST_F(MiniBucketTreeTest, IsExactWithNoBucketSplit) {
  for (int seed = 0; seed < 80; ++seed) {
    Load(seed);
    const Truth truth = Enumerate(*graph_);
    const auto tree = Build({}, Relaxation::kMax, true);
    EXPECT_PRED2(Close, tree->LogBound(), truth.log_mpe) << seed;
    EXPECT_PRED2(Close, graph_->LogWeight(tree->Decode()), truth.log_mpe) << seed;
    EXPECT_PRED2(Close, Build({}, Relaxation::kHolder, true)->LogBound(), truth.log_z) << seed;
  }
}

TEST_F(MiniBucketTreeTest, BoundsTheTruthWithAndWithoutEvidence) {
  int split = 0;
  for (int seed = 0; seed < 160; ++seed) {
    SCOPED_TRACE(seed);
    Load(seed);
    const Evidence evidence = RandomEvidence(*graph_, seed);
    const Truth truth = Enumerate(*graph_);
    const Truth given = Enumerate(*graph_, evidence);
    const BucketLimits limits{.variables = 2 + seed % 3};
    for (const Relaxation relaxation :
         {Relaxation::kMax, Relaxation::kSumMax, Relaxation::kHolder}) {
      const auto tree =
          Build(limits, relaxation, relaxation != Relaxation::kSumMax && seed % 5 > 0);
      split += !tree->plan().exact;
      const auto field = relaxation == Relaxation::kMax ? &Truth::log_mpe : &Truth::log_z;
      EXPECT_GE(tree->LogBound(), truth.*field - Slack(truth.*field));
      const double observed = (*MiniBucketTree::Observe(tree, evidence, resources_))->LogBound();
      EXPECT_GE(observed, given.*field - Slack(given.*field));
      EXPECT_LE(observed, tree->LogBound() + Slack(observed));
    }
    EXPECT_LE(Build(limits, Relaxation::kSumMin, false)->LogBound(),
              truth.log_z + Slack(truth.log_z));
  }
  EXPECT_GT(split, 240);
  EXPECT_EQ(resources_.memory->used(), 0);
}

TEST_F(MiniBucketTreeTest, FitsAByteBudget) {
  FactorGraph dense{std::vector<int>(40, 2)};
  for (int second = 1; second < 40; ++second) {
    for (int first = 0; first < second; ++first)
      dense.factors.push_back({{first, second}, {1, 0, 0, 1}});
  }
  graph_ = std::make_shared<FactorGraph>(dense);
  for (const double bytes : {2e5, 3e6}) {
    const auto tree =
        MiniBucketTree::Build(graph_, *PlanWithinBudget(dense, kInfinity, bytes, never_),
                              Relaxation::kMax, true, resources_);
    EXPECT_LE((*tree)->bytes(), bytes);
    EXPECT_GT((*tree)->bytes(), bytes / 4);
  }
}

}  // namespace
}  // namespace bracket::test
