#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "lib/generate/generate.h"
#include "lib/runtime/random.h"
#include "tests/lib/support/checked_solve.h"
#include "tests/lib/support/random_model.h"
#include "tests/lib/support/sum_checks.h"

namespace bracket {
namespace {

using test::CheckedSolve;
using test::Compiled;
using test::Finished;

Answer Solve(const std::shared_ptr<const CompiledModel>& model, const Query& query) {
  return *(*Solver::Create(model, query))->Run(Stop());
}

Query RandomQuery(const FactorGraph& graph, uint64_t seed) {
  Query query{.task = seed % 3 == 0 ? Task::kPr : Task::kMar,
              .evidence = test::RandomEvidence(graph, seed)};
  if (seed % 3 == 1 && !graph.domains.empty())
    query.variables = {static_cast<int>(seed % graph.domains.size())};
  query.limits.threads = 1 + static_cast<int>(seed % 2);
  return query;
}

TEST(AutoSum, SolvesSequencesOfQueriesOnOneModel) {
  for (uint64_t seed = 0; seed < 160; ++seed) {
    SCOPED_TRACE(seed);
    const auto model = Compiled(test::RandomModel(seed), seed % 5 == 0);
    for (uint64_t turn = 0; turn < 3; ++turn) {
      EXPECT_TRUE(Finished(CheckedSolve(model, RandomQuery(model->graph(), 3 * seed + turn))));
    }
  }
}

TEST(AutoSum, HoldsItsBoundsWhateverTheMemory) {
  for (uint64_t seed = 0; seed < 48; ++seed) {
    SCOPED_TRACE(seed);
    const auto model = Compiled(test::RandomModel(seed), false);
    Query query = RandomQuery(model->graph(), seed);
    query.limits.memory_bytes = 2000 << seed % 7;
    query.limits.seconds = 0.02;
    CheckedSolve(model, query);
  }
}

TEST(AutoSum, StopsOnceTheWantedMarginalsAreNarrow) {
  const auto model =
      Compiled(Generate({.family = Family::kIsing, .rows = 50, .coupling = 0.2})->graph, false);
  const Answer answer =
      Solve(model, {.task = Task::kMar, .variables = {7, 1234}, .limits = {.width = 0.01}});
  EXPECT_EQ(answer.stop_reason, StopReason::kGap);
  ASSERT_EQ(answer.marginals.lower.size(), 4);
  for (size_t i = 0; i < 4; ++i)
    EXPECT_LE(answer.marginals.upper[i] - answer.marginals.lower[i], 0.01);
}

// The second answer holds the first, which is exact.
void ExpectAgreement(const Answer& exact, const Answer& other) {
  ASSERT_EQ(exact.outcome, Outcome::kSolved);
  EXPECT_LE(other.log_lower, exact.log_lower + test::Slack(exact.log_lower));
  EXPECT_GE(other.log_upper, exact.log_lower - test::Slack(exact.log_lower));
  test::ExpectWithin({other.marginals.lower}, {exact.marginals.estimate}, {other.marginals.upper});
}

TEST(AutoSum, SlicesAndRecomputesToFitItsMemory) {
  const auto model =
      Compiled(Generate({.family = Family::kIsing, .rows = 8, .wrap = true})->graph, false);
  Query query{.task = Task::kMar, .limits = {.threads = 2}, .settings = {Algorithm::kCte}};
  const Answer exact = Solve(model, query);
  query.settings = {};
  query.limits.memory_bytes = 800'000;
  const Answer sliced = Solve(model, query);
  EXPECT_EQ(sliced.outcome, Outcome::kSolved);
  ExpectAgreement(exact, sliced);
}

TEST(AutoSum, SolvesNoisyOrChainsThatAreTooWideAsWritten) {
  constexpr int kEffects = 5;
  constexpr int kCauses = 60;
  Random random(1);
  FactorGraph graph{std::vector<int>(kCauses, 2)};
  std::vector<int> causes = test::AllVariables(graph);
  for (const int cause : causes) graph.factors.push_back({{cause}, {std::log(0.9), std::log(0.1)}});
  Query query{.task = Task::kPr};
  for (int effect = 0; effect < kEffects; ++effect) {
    random.Shuffle(causes);
    for (const int cause : causes) {
      const int after = graph.variable_count();
      graph.domains.push_back(2);
      Factor link{{cause, after}, {0, kLogZero, std::log(0.75), std::log(0.25)}};
      if (cause != causes[0]) {
        link.scope.insert(link.scope.begin(), after - 1);
        link.log_values.insert(link.log_values.end(), {kLogZero, 0, kLogZero, 0});
      }
      graph.factors.push_back(std::move(link));
    }
    query.evidence.push_back({graph.variable_count() - 1, 1});
  }
  // By inclusion and exclusion over the effects that stay off.
  double z = 0, ways = 1;
  for (int off = 0; off <= kEffects; ways *= (off - kEffects) / (off + 1.0), ++off) {
    z += ways * std::pow(0.9 + 0.1 * std::pow(0.75, off), kCauses);
  }
  query.limits.memory_bytes = 4 << 20;
  const Answer answer = Solve(Compiled(graph, false), query);
  EXPECT_EQ(answer.outcome, Outcome::kSolved);
  EXPECT_NEAR(answer.log_lower, std::log(z), 1e-9);
}

TEST(ExactSum, AgreesWithEnumeration) {
  for (uint64_t seed = 0; seed < 96; ++seed) {
    SCOPED_TRACE(seed);
    const auto model = Compiled(test::RandomModel(seed));
    Query query = RandomQuery(model->graph(), seed);
    query.settings.algorithm = seed / 8 % 2 == 0 ? Algorithm::kBe : Algorithm::kCte;
    const Answer answer = CheckedSolve(model, query);
    EXPECT_TRUE(Finished(answer));
    EXPECT_TRUE(answer.width_used.has_value());
  }
}

TEST(ExactSum, RefusesWhatCannotFitAndNamesTheBytes) {
  const auto model = Compiled(Generate({.family = Family::kIsing, .rows = 40})->graph);
  const auto solver =
      Solver::Create(model, {.task = Task::kMar, .settings = {.algorithm = Algorithm::kCte}});
  ASSERT_TRUE(solver.ok());
  const absl::Status status =
      (*solver)->Run(Stop(), [] { ADD_FAILURE() << "reported before refusing"; }).status();
  EXPECT_TRUE(absl::IsResourceExhausted(status)) << status;
  EXPECT_THAT(std::string(status.message()), testing::HasSubstr("exact elimination"));
}

}  // namespace
}  // namespace bracket
