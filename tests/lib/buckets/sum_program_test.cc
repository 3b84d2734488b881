#include <gtest/gtest.h>

#include "lib/buckets/sum/anneal.h"
#include "lib/buckets/sum/evaluator.h"
#include "lib/buckets/sum/mean_field.h"
#include "lib/generate/generate.h"
#include "tests/lib/support/sum_checks.h"

namespace bracket {
namespace {

using test::Ample;
using test::Enumerate;
using test::Truth;

struct Evaluated {
  PartialSum sum;
  bool in_logs;
  size_t steps;
  int64_t arena_entries;
};

Evaluated Evaluate(const FactorGraph& graph, const ProductTree& tree, SumPasses passes) {
  Ample ample;
  const SumProgram program = *SumProgram::Make(graph, tree, passes, ample.stop);
  const SumEvaluator evaluator(graph, program);
  // Whatever is read before it is written spoils the result.
  std::vector<double> arena(program.arena_entries, NAN);
  PartialSum sum;
  Assignment slice(graph.domains.size());
  for (bool more = true; more;) {
    sum.Include(*evaluator.Run(slice, arena.data(), ample.resources));
    more = std::any_of(tree.sliced.begin(), tree.sliced.end(), [&](int variable) {
      return (++slice[variable] %= graph.domains[variable]) != 0;
    });
  }
  return {sum, evaluator.in_logs(), program.steps.size(), program.arena_entries};
}

// Returns whether logs were needed.
bool CheckEveryKindOfPass(const FactorGraph& graph, const ProductTree& tree, const Truth& truth) {
  bool in_logs = false;
  for (const SumPasses passes :
       {SumPasses::kTotal, SumPasses::kMarginals, SumPasses::kRecomputed}) {
    const Evaluated result = Evaluate(graph, tree, passes);
    in_logs |= result.in_logs;
    EXPECT_PRED2(test::Close, result.sum.log_total, truth.log_z);
    if (passes == SumPasses::kTotal || truth.log_z == kLogZero) continue;
    test::ExpectWithin(result.sum.marginals, truth.marginals, result.sum.marginals);
  }
  return in_logs;
}

TEST(SumProgram, AgreesWithEnumerationAnnealedAndSliced) {
  const Stop never;
  int sliced = 0, in_logs = 0;
  for (uint64_t seed = 0; seed < 240; ++seed) {
    SCOPED_TRACE(seed);
    const FactorGraph graph = WithUnariesFolded(test::OrderedRandomModel(seed));
    const Truth truth = Enumerate(test::OrderedRandomModel(seed));
    Random random(seed);
    std::vector<int> order = test::AllVariables(graph);
    random.Shuffle(order);
    ProductTree tree = *TreeOfOrder(graph, order, never);
    in_logs += CheckEveryKindOfPass(graph, tree, truth);
    ASSERT_TRUE(SliceAndForecast(graph, tree, std::nullopt, never));
    const double before = tree.seconds;
    tree = Anneal(graph, tree, 1, 1e4, random, never);
    ASSERT_TRUE(SliceAndForecast(graph, tree, std::nullopt, never));
    EXPECT_LE(tree.seconds, 1.01 * before + 1e-8 * tree.largest);
    ASSERT_TRUE(SliceAndForecast(graph, tree, 8, never));
    EXPECT_LE(tree.largest, 8);
    sliced += !tree.sliced.empty();
    CheckEveryKindOfPass(graph, Anneal(graph, tree, 0.2, 1e4, random, never), truth);
  }
  EXPECT_GT(sliced, 30);
  EXPECT_GT(in_logs, 0);
}

// Dense graphs have tables large enough for lanes, padding and copies between layouts.
TEST(SumProgram, AgreesOnDenseGraphsOfAnyRange) {
  const Stop never;
  int plain = 0, in_logs = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    FactorGraph graph;
    while (TableSize(test::AllVariables(graph), graph.domains) < 8000) {
      graph.domains.push_back(2 + random.Below(1 + static_cast<int>(seed % 5)));
    }
    const double range = std::array{1, 60, 200, 600}[seed % 4];
    for (int b = 1; b < graph.variable_count(); ++b) {
      for (int a = 0; a < b; ++a) {
        Factor& factor = graph.factors.emplace_back(Factor{{a, b}});
        for (int i = 0; i < graph.domains[a] * graph.domains[b]; ++i) {
          factor.log_values.push_back(random.Below(40) == 0 ? kLogZero : range * random.Uniform());
        }
      }
    }
    const ProductTree tree =
        Anneal(graph, *TreeOfOrder(graph, test::AllVariables(graph), never), 1, 1e5, random, never);
    ++(CheckEveryKindOfPass(graph, tree, Enumerate(graph)) ? in_logs : plain);
  }
  EXPECT_GE(plain, 20);
  EXPECT_GT(in_logs, 0);
}

TEST(SumProgram, AnUnderflowNeverBecomesAZero) {
  // Only state 1 is possible, and three factors make it unlikely beyond a double's range.
  const Factor unlikely{{0}, {0, -900}};
  const FactorGraph graph{{2}, {unlikely, unlikely, unlikely, {{0}, {kLogZero, 0}}}};
  const Evaluated result = Evaluate(graph, {{{0, 1}, {4, 2}, {5, 3}}}, SumPasses::kMarginals);
  EXPECT_DOUBLE_EQ(result.sum.log_total, -2700);
  EXPECT_EQ(result.sum.marginals[0], std::vector<double>({0, 1}));
}

TEST(SumProgram, RecomputingTradesStepsForMemory) {
  const FactorGraph graph =
      WithUnariesFolded(Generate({.family = Family::kIsing, .rows = 40, .columns = 10})->graph);
  const ProductTree tree = *TreeOfOrder(graph, test::AllVariables(graph), Stop());
  const Evaluated kept = Evaluate(graph, tree, SumPasses::kMarginals);
  const Evaluated recomputed = Evaluate(graph, tree, SumPasses::kRecomputed);
  EXPECT_LT(4 * recomputed.arena_entries, kept.arena_entries);
  EXPECT_GT(recomputed.steps, kept.steps);
  EXPECT_LT(2 * recomputed.steps, 3 * kept.steps);
  test::ExpectWithin(recomputed.sum.marginals, kept.sum.marginals, recomputed.sum.marginals);
}

TEST(MeanField, LiesBetweenItsStartAndZ) {
  int exact = 0, inexact = 0;
  for (uint64_t seed = 0; seed < 160; ++seed) {
    SCOPED_TRACE(seed);
    const FactorGraph graph = test::OrderedRandomModel(seed);
    const Truth truth = Enumerate(graph);
    if (truth.log_z == kLogZero || graph.domains.empty()) continue;
    Random random(seed);
    Assignment possible(graph.domains.size());
    while (graph.LogWeight(possible) == kLogZero) {
      for (size_t i = 0; i < possible.size(); ++i) possible[i] = random.Below(graph.domains[i]);
    }
    Distributions start;
    for (size_t i = 0; i < possible.size(); ++i)
      start.emplace_back(graph.domains[i])[possible[i]] = 1;
    for (const double seconds : {0.0, 1e-5, 1.0}) {
      Ample ample;
      const std::optional<MeanField> field =
          StructuredMeanField(graph, start, seconds, 3, random, ample.resources);
      ASSERT_TRUE(field.has_value());
      EXPECT_LE(field->log_lower, truth.log_z + test::Slack(truth.log_z));
      EXPECT_GE(field->log_lower, graph.LogWeight(possible) - test::Slack(truth.log_z));
      ++(test::Close(field->log_lower, truth.log_z) ? exact : inexact);
    }
  }
  EXPECT_GT(exact, 100);
  EXPECT_GT(inexact, 50);
}

}  // namespace
}  // namespace bracket
