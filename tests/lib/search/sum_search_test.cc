#include <gtest/gtest.h>

#include "lib/generate/generate.h"
#include "lib/kernel/log_sum.h"
#include "lib/search/sum_beam.h"
#include "lib/search/sum_walk_bounds.h"
#include "lib/simplify/reindex.h"
#include "tests/lib/support/sum_checks.h"

namespace bracket {
namespace {

using test::Slack;
using test::Truth;

void CheckBeam(const MiniBucketTree& tree, const SumBeamOptions& options, const Truth& truth) {
  test::Ample ample;
  const SumBeamResult result = *SumByBeam(tree, options, ample.resources);
  const double kept = result.kept.log_total;
  EXPECT_LE(kept, truth.log_z + Slack(truth.log_z));
  EXPECT_GE(LogAdd(kept, result.log_dropped), truth.log_z - Slack(truth.log_z));
  EXPECT_LE(LogAdd(kept, result.log_dropped), tree.LogBound() + Slack(tree.LogBound()));
  if (options.width > 20000) {
    EXPECT_LE(result.log_dropped, options.log_negligible);
  }
  if (kept == kLogZero) return;
  if (options.assignment) {
    EXPECT_GT(tree.graph().LogWeight(result.assignment), kLogZero);
  }
  if (!options.marginals) return;
  const double share = std::min(1.0, std::exp(kept - truth.log_z + Slack(kept) / 100));
  Distributions lower = result.kept.marginals, upper = lower;
  for (size_t variable = 0; variable < lower.size(); ++variable) {
    for (double& bound : lower[variable]) bound *= std::exp(kept - truth.log_z - Slack(kept) / 100);
    for (double& bound : upper[variable])
      bound = bound * share + 1 - std::exp(kept - truth.log_z - Slack(kept) / 100);
  }
  test::ExpectWithin(lower, truth.marginals, upper);
}

TEST(SumBeam, BracketsZAtEveryWidthAndIsExactWhenWide) {
  for (uint64_t seed = 0; seed < 160; ++seed) {
    SCOPED_TRACE(seed);
    test::Ample ample;
    const auto graph = std::make_shared<FactorGraph>(test::OrderedRandomModel(seed));
    const Truth truth = test::Enumerate(*graph);
    const auto tree = MiniBucketTree::Build(
        graph,
        *PlanMiniBuckets(*graph, BucketLimits{.variables = 2 + static_cast<int>(seed % 3)},
                         ample.stop),
        Relaxation::kHolder, true, ample.resources);
    for (const int64_t width : {1, 3, 20, 30000}) {
      for (const bool marginals : {false, true}) {
        SCOPED_TRACE(width);
        CheckBeam(**tree,
                  {width, seed % 5 == 0 ? truth.log_z - 2 : kLogZero, marginals, seed % 7 < 3},
                  truth);
      }
    }
  }
}

TEST(SumBeam, HandlesWideLayersAndKeysOfSeveralWords) {
  test::Ample ample;
  // Along the rows of a grid of 3 by 70, 70 variables wait for the next row.
  const auto graph = std::make_shared<FactorGraph>(
      Generate({.family = Family::kIsing, .rows = 3, .columns = 70, .coupling = 0.5, .field = 30})
          ->graph);
  const auto build = [&](const BucketLimits& limits, const std::shared_ptr<FactorGraph>& ordered) {
    return *MiniBucketTree::Build(ordered, *PlanMiniBuckets(*ordered, limits, ample.stop),
                                  Relaxation::kHolder, true, ample.resources);
  };
  std::vector<int> by_columns(210);
  for (int i = 0; i < 210; ++i) by_columns[i] = i % 3 * 70 + i / 3;
  const double log_z =
      build({}, std::make_shared<FactorGraph>(Renumber(*graph, by_columns)))->LogBound();
  const SumBeamResult result =
      *SumByBeam(*build({.variables = 3}, graph), {.width = 6000}, ample.resources);
  EXPECT_LE(result.kept.log_total, log_z + 1e-9);
  EXPECT_GE(result.kept.log_total, log_z - 0.5);
  EXPECT_GE(LogAdd(result.kept.log_total, result.log_dropped), log_z - 1e-9);
}

// Returns the widest interval.
double CheckWalks(const FactorGraph& graph, const Truth& truth, double steps) {
  const WalkBounds bounds(graph);
  const Stop never;
  WalkBounds::Walker walker(bounds, never);
  Distributions lower, upper;
  double widest = 0;
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    const WalkBounds::Interval interval = walker.Bound(variable, steps);
    widest = std::max(widest, interval.Width());
    lower.push_back(interval.lower);
    upper.push_back(interval.upper);
  }
  test::ExpectWithin(lower, truth.marginals, upper);
  return widest;
}

TEST(WalkBounds, HoldTheMarginalsAtAnyEffort) {
  for (uint64_t seed = 0; seed < 240; ++seed) {
    SCOPED_TRACE(seed);
    const FactorGraph graph = test::OrderedRandomModel(seed);
    const Truth truth = test::Enumerate(graph);
    if (truth.log_z == kLogZero) continue;
    for (const double steps : {100.0, 3e3, 5e4}) CheckWalks(graph, truth, steps);
  }
}

TEST(WalkBounds, CloseOnBinaryPairwiseGraphsDespiteCycles) {
  const FactorGraph graph =
      Generate({.family = Family::kIsing, .rows = 3, .columns = 4, .coupling = 2})->graph;
  EXPECT_LT(CheckWalks(graph, test::Enumerate(graph), 1e7), 1e-9);
}

}  // namespace
}  // namespace bracket
