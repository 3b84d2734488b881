#include "lib/search/lookahead.h"

#include <gmock/gmock.h>

#include <numeric>

#include "lib/generate/generate.h"
#include "lib/runtime/random.h"
#include "lib/search/aobb.h"
#include "lib/search/lookahead_tuner.h"
#include "lib/simplify/reindex.h"
#include "tests/lib/support/enumeration.h"
#include "tests/lib/support/random_model.h"

namespace bracket::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class LookaheadTest : public testing::Test {
 protected:
  void Compile(const FactorGraph& model, int ibound, bool match) {
    std::vector<int> order(model.domains.size());
    std::iota(order.begin(), order.end(), 0);
    const auto graph = std::make_shared<FactorGraph>(Renumber(model, order));
    tree_ = *MiniBucketTree::Build(
        graph, *PlanMiniBuckets(*graph, BucketLimits{.variables = ibound}, never_),
        Relaxation::kMax, match, resources_);
    guide_.emplace(tree_);
    space_ = guide_->Space();
  }

  std::shared_ptr<const Lookahead> Plan(int depth, bool full) {
    return *guide_->LookaheadFor({depth, 0, full}, {}, resources_);
  }

  // The bound on the subproblem at `top` when its parent is in `state`.
  double Bound(const Lookahead& lookahead, int top, int state, const Cursor& cursor) {
    if (lookahead.Subtree(top).empty()) return 0;
    std::vector<double> bounds(space_->nodes[space_->nodes[top].parent].states);
    Lookahead::Scratch scratch;
    lookahead.Fit(scratch);
    lookahead.Bound(top, static_cast<int>(bounds.size()), cursor, scratch, bounds.data());
    return bounds[state];
  }

  // The paper's recursive definition: the least cost of `depth` levels, by plain search.
  double Search(int variable, int depth, Cursor& cursor) {
    const SearchSpace::Node& node = space_->nodes[variable];
    if (depth == 0 || !node.searched()) return 0;
    std::vector<double> costs(node.states);
    cursor.Costs(node, costs.data());
    for (int state = 0; state < node.states; ++state) {
      if (costs[state] == kInfinity) continue;
      cursor.Set(variable, state);
      for (const int child : node.children) costs[state] += Search(child, depth - 1, cursor);
    }
    cursor.Set(variable, 0);
    return *std::min_element(costs.begin(), costs.end());
  }

  // Walks down a random path of finite cost, and calls visit(child, state of its parent, cursor)
  // with the parent just below the path.
  template <typename Visit>
  void ForNodesOfRandomModels(Visit visit) {
    for (int seed = 0; seed < 160; ++seed) {
      SCOPED_TRACE(seed);
      Compile(RandomModel(seed), 2 + seed % 3, seed % 5 < 3);
      Random random(seed);
      Cursor cursor(*space_);
      cursor.FollowEverywhere();
      for (int variable = space_->root(); space_->log_bound > kLogZero;) {
        const SearchSpace::Node& node = space_->nodes[variable];
        std::vector<double> costs(node.states);
        cursor.Costs(node, costs.data());
        const int state = random.Below(node.states);
        if (costs[state] == kInfinity || node.children.empty()) break;
        for (const int child : space_->all_children[variable]) visit(child, state, cursor);
        cursor.Set(variable, state);
        variable = node.children.back();
      }
    }
  }

  double SearchBelow(int child, int state, int depth, Cursor& cursor) {
    cursor.Set(space_->nodes[child].parent, state);
    const double cost = Search(child, depth, cursor);
    cursor.Set(space_->nodes[child].parent, 0);
    return cost;
  }

  std::shared_ptr<const MiniBucketTree> tree_;
  std::optional<SearchGuide> guide_;
  std::shared_ptr<const SearchSpace> space_;
  Stop never_;
  Workers workers_{1};
  Resources resources_{never_, workers_, std::make_shared<MemoryBudget>(1 << 30)};
};

// Theorem 2, and Corollary 1.
TEST_F(LookaheadTest, TheResidualIsTheBucketErrorAndIsZeroForAWholeBucket) {
  int positive = 0;
  ForNodesOfRandomModels([&](int child, int state, Cursor& cursor) {
    const double residual = Bound(*Plan(1, /*full=*/true), child, state, cursor);
    const auto errors = *guide_->Errors({}, resources_);
    const BucketError& error = errors->buckets[child];
    if (tree_->plan().BucketSize(child) == 1) {
      EXPECT_PRED2(Close, residual, 0);
      EXPECT_FALSE(error.Relevant(0));
      return;
    }
    Assignment states(cursor.states().begin(), cursor.states().end());
    states[space_->nodes[child].parent] = state;
    EXPECT_PRED2(Close, residual,
                 error.table[TableIndex(error.scope, tree_->graph().domains, states)]);
    positive += residual > 1e-6;
  });
  EXPECT_GT(positive, 30);
}

TEST_F(LookaheadTest, IsAdmissibleGrowsWithDepthAndLosesNothingByPruning) {
  int gains = 0;
  ForNodesOfRandomModels([&](int child, int state, Cursor& cursor) {
    const double truth = SearchBelow(child, state, 99, cursor);
    double shallower = 0;
    for (int depth = 1; depth <= 4; ++depth) {
      const double bound = Bound(*Plan(depth, /*full=*/false), child, state, cursor);
      EXPECT_PRED2(Close, bound, SearchBelow(child, state, depth, cursor));
      EXPECT_PRED2(Close, bound, Bound(*Plan(depth, /*full=*/true), child, state, cursor));
      EXPECT_LE(bound, truth + Slack(truth));
      EXPECT_GE(bound, shallower - Slack(shallower));
      gains += depth > 1 && bound > shallower + 1e-6;
      shallower = bound;
    }
  });
  EXPECT_GT(gains, 100);
}

TEST_F(LookaheadTest, SampledErrorsEstimateTheExactOnesAndHaveNoTable) {
  int compared = 0;
  for (int seed = 0; seed < 64; seed += 8) {
    Compile(RandomModel(seed), 2, true);
    const BucketErrors exact = *EvaluateBucketErrors(*tree_, {}, resources_);
    const BucketErrors sampled =
        *EvaluateBucketErrors(*tree_, {.most_entries = 0, .samples = 4000}, resources_);
    for (size_t variable = 0; variable < exact.buckets.size(); ++variable) {
      const double mean = exact.buckets[variable].mean;
      EXPECT_EQ(sampled.buckets[variable].table, nullptr);
      EXPECT_NEAR(sampled.buckets[variable].mean, mean, 0.2 * mean + 0.01);
      compared += mean > 0.05;
    }
  }
  EXPECT_GT(compared, 5);
}

// The paper's Figure 1: under MBE(3), only bucket D is split.
TEST_F(LookaheadTest, FollowsThePapersRunningExample) {
  enum { kD, kE, kG, kC, kF, kB, kA };
  FactorGraph model{std::vector<int>(7, 2)};
  Random random(5);
  for (const Scope& scope : std::vector<Scope>{{kB, kD},
                                               {kC, kD},
                                               {kA, kD},
                                               {kB, kE},
                                               {kC, kE},
                                               {kA, kG},
                                               {kF, kG},
                                               {kB, kC},
                                               {kB, kF},
                                               {kA, kB}}) {
    model.factors.push_back({scope, {0, -random.Uniform(), -random.Uniform(), 0}});
  }
  Compile(model, 3, false);
  EXPECT_THAT(space_->all_children[kB], testing::UnorderedElementsAre(kC, kF));
  const auto errors = *guide_->Errors({}, resources_);
  for (int variable = 0; variable < 7; ++variable) {
    EXPECT_EQ(errors->buckets[variable].Relevant(0), variable == kD);
  }
  EXPECT_EQ(errors->pseudo_width, 4);
  EXPECT_THAT(Plan(2, /*full=*/true)->Subtree(kC), ElementsAre(kD, kE, kC));
  EXPECT_THAT(Plan(2, /*full=*/true)->Subtree(kF), ElementsAre(kG, kF));
  EXPECT_THAT(Plan(2, /*full=*/false)->Subtree(kC), ElementsAre(kD, kC));
  EXPECT_THAT(Plan(2, /*full=*/false)->Subtree(kF), IsEmpty());
  EXPECT_THAT(Plan(1, /*full=*/false)->Subtree(kC), IsEmpty());

  Aobb search(space_, resources_.memory, kInfinity);
  search.SetLookahead(Plan(2, /*full=*/false));
  search.Start(kLogZero);
  ASSERT_EQ(search.Run(never_), SearchProgress::kFinished);
  EXPECT_PRED2(Close, model.LogWeight(search.Assignments().at(0)), Enumerate(model).log_mpe);
}

TEST_F(LookaheadTest, TheTunerLooksAheadWhereThatPrunes) {
  Compile(Generate({.family = Family::kCoding, .bits = 60, .sigma = 0.7})->graph, 5, false);
  Aobb search(space_, resources_.memory, 1e6);
  LookaheadTuner tuner(*guide_, std::nullopt, 0, resources_);
  search.Start(kLogZero);
  tuner.Run(search, never_, 5e7);
  EXPECT_EQ(tuner.chosen(), 0);
  tuner.Run(search, never_, 1.7e8);
  EXPECT_GT(tuner.chosen(), 0);
  EXPECT_LT(tuner.chosen(), space_->root() / 2);
}

// Paused after every few nodes, with floors that change and almost no room for solutions.
TEST_F(LookaheadTest, SearchKeepsItsBoundValidAtEveryPause) {
  for (int seed = 0; seed < 240; ++seed) {
    SCOPED_TRACE(seed);
    Compile(RandomModel(seed), 1 + seed % 3, seed % 5 > 0);
    const double truth = Enumerate(tree_->graph()).log_mpe;
    Aobb search(space_, resources_.memory, seed % 7 < 3 ? 0 : kInfinity);
    double best = kLogZero;
    for (const double floor : {truth + 1, truth + 0.01, kLogZero}) {
      search.Start(floor);
      for (auto progress = SearchProgress::kPaused; progress == SearchProgress::kPaused;) {
        progress = search.Run(never_, search.work() + 200);
        ASSERT_GE(search.LogUpper(), truth - Slack(truth));
        for (const Assignment& found : search.Assignments()) {
          best = std::max(best, tree_->graph().LogWeight(found));
        }
        if (seed % 2 == 0) search.RaiseFloor(best);
      }
    }
    EXPECT_PRED2(Close, best, truth);
    EXPECT_PRED2(Close, search.LogUpper(), truth);
  }
}

}  // namespace
}  // namespace bracket::test
