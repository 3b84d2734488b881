#include <gmock/gmock.h>

#include <cmath>

#include "tests/lib/support/checked_solve.h"
#include "tests/lib/support/random_model.h"
#include "tests/lib/support/random_queries.h"
#include "tests/lib/support/status.h"

namespace bracket::test {
namespace {

TEST(Likelihoods, LeaveTheModelAsItWasForTheNextQuery) {
  for (uint64_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    const auto model = Compiled(RandomModel(seed), seed % 5 != 0);
    Query given{.evidence = RandomEvidence(model->graph(), seed)};
    for (uint64_t turn = 0; turn < 3; ++turn) {
      given.likelihoods = RandomLikelihoods(model->graph(), 3 * seed + turn);
      if (turn == 1) given.likelihoods.clear();
      CheckEveryTask(model, given, seed);
    }
  }
}

TEST(Likelihoods, StartFromTheSharedTables) {
  const auto model = Compiled(FactorGraph{{2, 2}, {{{0, 1}, {0, -1, -2, -3}}}});
  std::vector<double> uppers;
  const Answer last = Follow(model, {.likelihoods = {{0, {1, 5}}, {0, {2, 1}}}},
                             [&](const Answer& answer) { uppers.push_back(answer.log_upper); });
  EXPECT_NEAR(uppers.front(), std::log(10), 1e-12);
  EXPECT_NEAR(last.log_upper, std::log(2), 1e-12);
  EXPECT_EQ(model->Describe(Stop()).compilations, 1);
}

TEST(Likelihoods, AreValidated) {
  const auto model = Compiled(FactorGraph{{2, 3}});
  const auto refused = [&](const Likelihood& likelihood, const std::string& text) {
    EXPECT_THAT(Solver::Create(model, {.likelihoods = {likelihood}}), IsRefusedWith(text));
  };
  refused({2, {1, 1}}, "likelihoods: there is no variable 2");
  refused({-1, {1, 1}}, "likelihoods: there is no variable -1");
  refused({1, {1, 1}}, "variable 1 has 3 states, and needs a weight for each, not 2");
  for (const double bad : {-0.5, kInfinity, std::nan("")})
    refused({0, {1, bad}}, "the weight of variable 0 in state 1 is");
  EXPECT_THAT(
      model->Compile({.settings = {Algorithm::kAobb}, .likelihoods = {{0, {1, 2}}}}, Stop()),
      IsRefusedWith("likelihoods: algorithm aobb keeps no tables"));
}

TEST(SolverRun, StartsOverWithItsBoundsAfterAStop) {
  for (const Task task : {Task::kMpe, Task::kMar}) {
    const auto model = Compiled(RandomModel(6));
    const Query query{.task = task,
                      .likelihoods = {{0, std::vector(model->graph().domains[0], 3.0)}}};
    const auto solver = Solver::Create(model, query).value();
    Stop stop;
    const Answer first = solver->Run(stop, [&] { stop.Request(); }).value();
    EXPECT_EQ(first.stop_reason, StopReason::kCancelled);
    const Answer last = solver
                            ->Run(Stop(),
                                  [&] {
                                    EXPECT_EQ(solver->Latest().outcome, Outcome::kRunning);
                                    EXPECT_LE(solver->Latest().log_upper, first.log_upper);
                                  })
                            .value();
    EXPECT_EQ(last.outcome, Outcome::kSolved);
    EXPECT_EQ(last.stop_reason, StopReason::kNone);
    EXPECT_NEAR(last.log_lower, CheckedSolve(model, query).log_lower, 1e-8);
  }
}

}  // namespace
}  // namespace bracket::test
