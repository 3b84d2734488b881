#include <gtest/gtest.h>

#include <cmath>
#include <thread>

#include "lib/generate/generate.h"
#include "lib/runtime/random.h"
#include "tests/lib/support/checked_solve.h"
#include "tests/lib/support/enumeration.h"
#include "tests/lib/support/random_model.h"

namespace bracket::test {
namespace {

// Too large to enumerate and to simplify away, but narrow enough for exact elimination.
Generated MediumModel(int seed) {
  const auto bits = static_cast<uint64_t>(seed);
  GenerateOptions options = std::array<GenerateOptions, 5>{{
      {.family = Family::kIsing, .rows = 13, .coupling = 3},
      {.family = Family::kIsing, .rows = 7, .field = 0, .wrap = true},
      {.family = Family::kRandom, .variables = 26, .parents = 2, .states = 4},
      {.family = Family::kNoisyOr, .variables = 44, .parents = 3},
      {.family = Family::kCoding, .bits = 26, .sigma = 0.6},
  }}[seed % 5];
  options.seed = bits;
  options.evidence = seed % 4;
  Generated generated = *Generate(options);
  Random random(bits);
  for (Factor& factor : generated.graph.factors) {
    for (double& value : factor.log_values) {
      if (seed % 3 == 1) value = std::round(value);  // ties
      if (seed % 3 == 2 && random.Below(25) == 0) value = kLogZero;
    }
  }
  return generated;
}

// Solves, and checks every update against `truth`.
Answer SolveAgainst(double truth, const std::shared_ptr<const CompiledModel>& model,
                    const Query& query) {
  const std::unique_ptr<Solver> solver = *Solver::Create(model, query);
  const auto check = [&] {
    const Answer answer = solver->Latest(false);
    EXPECT_LE(answer.log_lower, truth + Slack(truth)) << answer.method;
    EXPECT_GE(answer.log_upper, truth - Slack(truth)) << answer.method;
  };
  Answer last = *solver->Run(Stop(), check);
  check();
  return last;
}

double ExactMpe(const std::shared_ptr<const CompiledModel>& model, const Evidence& evidence) {
  const Query query{.evidence = evidence, .settings = {.algorithm = Algorithm::kBe}};
  return (*Solver::Create(model, query))->Run(Stop())->log_upper;
}

TEST(AutoMpe, AgreesWithEnumerationOverSequencesOfQueries) {
  for (int seed = 0; seed < 200; ++seed) {
    const auto model = Compiled(RandomModel(seed), /*long_lived=*/seed / 8 % 2 == 0);
    for (int round = 0; round < 3; ++round) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", query " << round);
      const Query query{.evidence = RandomEvidence(model->graph(), 3 * seed + round),
                        .limits = {.threads = 1 + round % 2}};
      EXPECT_PRED1(Finished, CheckedSolve(model, query));
    }
  }
}

TEST(AutoMpe, AgreesWithExactEliminationOnMediumModels) {
  for (int seed = 0; seed < 45; ++seed) {
    SCOPED_TRACE(seed);
    const Generated generated = MediumModel(seed);
    const auto model = Compiled(generated.graph, /*long_lived=*/seed % 2 == 0);
    const Query query{.evidence = generated.evidence,
                      .limits = {.threads = 1 + seed / 2 % 3,
                                 .memory_bytes = int64_t{1} << (seed % 7 < 3 ? 21 : 28)}};
    EXPECT_PRED1(Finished, SolveAgainst(ExactMpe(model, query.evidence), model, query));
  }
}

TEST(AutoMpe, EndsForLackOfMemoryAlthoughTablesAreKept) {
  const auto model = Compiled(Generate({.family = Family::kIsing, .rows = 30})->graph);
  ASSERT_TRUE(model->Compile({.limits = {.memory_bytes = 1 << 22}}, Stop()).ok());
  const Answer last = Follow(model, {.limits = {.memory_bytes = 1}}, [](const Answer&) {});
  EXPECT_EQ(last.stop_reason, StopReason::kMemory);
  EXPECT_GT(last.log_lower, kLogZero);
}

TEST(AutoMpe, ConcurrentFirstQueriesCompileOnce) {
  const auto model = Compiled(Generate({.family = Family::kIsing, .rows = 8})->graph);
  {
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int variable = 0; variable < 4; ++variable) {
      threads.emplace_back([&model, variable] {
        const Query query{.evidence = {{variable, 1}}};
        EXPECT_PRED1(Finished, SolveAgainst(ExactMpe(model, query.evidence), model, query));
      });
    }
  }
  const ModelSummary summary = model->Describe(Stop());
  EXPECT_EQ(summary.compilations, 1);
  ASSERT_EQ(summary.heuristics.size(), 1);
  EXPECT_EQ(summary.heuristics[0].uses, 4);
}

TEST(NamedMpe, AgreesWithEnumeration) {
  using enum Algorithm;
  for (int seed = 0; seed < 120; ++seed) {
    const auto model = Compiled(RandomModel(seed));
    Random random(seed);
    for (const Algorithm algorithm : {kBe, kCte, kMbeMm, kFglp, kJglp, kAobb, kAobb, kAobf}) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", algorithm " << int(algorithm));
      Query query{.evidence = RandomEvidence(model->graph(), seed + random.Below(2)),
                  .settings = {.algorithm = algorithm}};
      Settings& settings = query.settings;
      const bool searches = algorithm == kAobb || algorithm == kAobf;
      if (searches || algorithm == kMbeMm || algorithm == kJglp) {
        settings.ibound = 1 + random.Below(3);
        settings.partitioning = static_cast<Partitioning>(random.Below(2));
      }
      if (searches) settings.cost_shifting = static_cast<CostShifting>(random.Below(4));
      if (algorithm == kMbeMm)
        settings.cost_shifting = static_cast<CostShifting>(1 + random.Below(3));
      if (algorithm == kAobb) {
        settings.lookahead = random.Below(5);
        settings.epsilon = random.Below(2) * 0.2;
        settings.full_lookahead = random.Below(4) == 0;
      }
      const Answer answer = CheckedSolve(model, query);
      EXPECT_TRUE(Finished(answer) || !(searches || algorithm == kBe || algorithm == kCte));
    }
  }
}

TEST(NamedMpe, SearchesMediumModelsInAnyMemory) {
  for (int seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    const Generated generated = MediumModel(seed);
    const auto model = Compiled(generated.graph);
    const double truth = ExactMpe(model, generated.evidence);
    Query query{.evidence = generated.evidence,
                .settings = {.algorithm = Algorithm::kAobf, .ibound = seed % 5 == 2 ? 4 : 8}};
    EXPECT_PRED1(Finished, SolveAgainst(truth, model, query));
    query.settings.algorithm = Algorithm::kAobb;
    if (seed % 2 == 0) query.settings.lookahead = seed % 4;
    if (seed % 4 == 0) query.limits.memory_bytes = 1 << 19;
    EXPECT_PRED1(Finished, SolveAgainst(truth, model, query));
  }
}

TEST(NamedMpe, RefusesExactEliminationThatCannotFit) {
  const auto model = Compiled(Generate({.family = Family::kIsing, .rows = 40})->graph);
  const auto answer =
      (*Solver::Create(model, {.settings = {.algorithm = Algorithm::kBe}}))->Run(Stop());
  EXPECT_TRUE(absl::IsResourceExhausted(answer.status()));
  EXPECT_NE(answer.status().message().find("bytes"), absl::string_view::npos);
}

TEST(NamedMpe, KeepsErrorTablesAndSubtreesWithTheHeuristic) {
  const auto model = Compiled(MediumModel(0).graph);
  const Query query{.settings = {.algorithm = Algorithm::kAobb, .ibound = 7, .lookahead = 2}};
  const HeuristicSummary compiled = *model->Compile(query, Stop());
  EXPECT_GT(compiled.lookahead_bytes, 0);
  EXPECT_PRED1(Finished, SolveAgainst(ExactMpe(model, {}), model, query));
  const BucketErrorReport report = *model->BucketErrors(query, Stop());
  EXPECT_EQ(model->Describe(Stop()).compilations, 1);
  EXPECT_EQ(report.heuristic.lookahead_bytes, compiled.lookahead_bytes);
  EXPECT_EQ(report.heuristic.width_used, 7);
  EXPECT_GT(report.pseudo_width, 7);
  EXPECT_TRUE(std::any_of(report.buckets.begin(), report.buckets.end(),
                          [](const BucketErrorSummary& bucket) { return bucket.relevant; }));
}

}  // namespace
}  // namespace bracket::test
