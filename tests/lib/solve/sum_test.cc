#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "lib/generate/generate.h"
#include "tests/lib/support/checked_solve.h"
#include "tests/lib/support/random_model.h"

namespace bracket {
namespace {

using test::CheckedSolve;
using test::Compiled;
using test::Finished;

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
    query.limits.memory_bytes = 1000 << seed % 7;
    query.limits.seconds = 0.02;
    CheckedSolve(model, query);
  }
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
