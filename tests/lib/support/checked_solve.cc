#include "tests/lib/support/checked_solve.h"

#include <gtest/gtest.h>

#include <mutex>

#include "tests/lib/support/enumeration.h"
#include "tests/lib/support/mixed_checks.h"

namespace bracket::test {
namespace {

void CheckMarginals(const Answer& answer, const Answer& before, const Truth& truth) {
  const Marginals& marginals = answer.marginals;
  size_t at = 0;
  for (const int variable : marginals.variables) {
    double total = 0;
    for (const double probability : truth.marginals[variable]) {
      SCOPED_TRACE(testing::Message() << "variable " << variable);
      ASSERT_LT(at, marginals.estimate.size());
      EXPECT_LE(marginals.lower[at], probability + 1e-9);
      EXPECT_GE(marginals.upper[at], probability - 1e-9);
      EXPECT_LE(marginals.lower[at], marginals.estimate[at]);
      EXPECT_GE(marginals.upper[at], marginals.estimate[at]);
      if (!before.marginals.variables.empty()) {
        EXPECT_GE(marginals.lower[at], before.marginals.lower[at]);
        EXPECT_LE(marginals.upper[at], before.marginals.upper[at]);
      }
      if (answer.outcome == Outcome::kSolved) {
        EXPECT_NEAR(marginals.estimate[at], probability, 2e-9);
      }
      total += marginals.estimate[at++];
    }
    EXPECT_NEAR(total, 1, 1e-8);
  }
}

void CheckUpdate(const FactorGraph& graph, const Query& query, const Truth& truth,
                 const Answer& before, const Answer& answer) {
  SCOPED_TRACE(answer.method);
  const double value = query.task == Task::kMpe ? truth.log_mpe : truth.log_z;
  EXPECT_LE(answer.log_lower, value + Slack(value));
  EXPECT_GE(answer.log_upper, value - Slack(value));
  EXPECT_LE(answer.log_lower, answer.log_upper);
  if (answer.outcome == Outcome::kSolved) {
    EXPECT_GT(value, kLogZero);
    EXPECT_NEAR(answer.log_lower, answer.log_upper, Slack(value));
  }
  if (answer.outcome == Outcome::kImpossible) {
    EXPECT_EQ(value, kLogZero);
  }
  if (query.task != Task::kMpe) {
    EXPECT_LE(answer.log_lower, answer.log_estimate);
    EXPECT_GE(answer.log_upper, answer.log_estimate);
  } else if (answer.log_lower > kLogZero) {
    ASSERT_EQ(answer.assignment.size(), graph.domains.size());
    EXPECT_NEAR(graph.LogWeight(answer.assignment), answer.log_lower, Slack(value));
    for (const Observation& seen : query.evidence) {
      EXPECT_EQ(answer.assignment[seen.variable], seen.state);
    }
  }
  if (query.task == Task::kMar && value > kLogZero) {
    EXPECT_EQ(answer.marginals.variables.size(),
              query.variables.empty() ? graph.domains.size() : query.variables.size());
    CheckMarginals(answer, before, truth);
  }
}

}  // namespace

Answer Follow(const std::shared_ptr<const CompiledModel>& model, const Query& query,
              const std::function<void(const Answer&)>& check) {
  const auto solver = Solver::Create(model, query);
  EXPECT_TRUE(solver.ok()) << solver.status();
  if (!solver.ok()) return {};
  std::mutex mutex;
  Answer before;
  const auto review = [&](const Answer& answer) {
    EXPECT_GE(answer.log_lower, before.log_lower);
    EXPECT_LE(answer.log_upper, before.log_upper);
    EXPECT_GE(answer.utility_lower, before.utility_lower);
    EXPECT_LE(answer.utility_upper, before.utility_upper);
    EXPECT_GE(answer.proved_ranks, before.proved_ranks);
    check(before = answer);
  };
  const Stop never;
  const absl::StatusOr<Answer> last = (*solver)->Run(never, [&] {
    const std::lock_guard lock(mutex);
    review((*solver)->Latest());
  });
  EXPECT_TRUE(last.ok()) << last.status();
  if (!last.ok()) return {};
  EXPECT_NE(last->outcome, Outcome::kRunning);
  review(*last);
  return *last;
}

Answer CheckedSolve(const std::shared_ptr<const CompiledModel>& model, const Query& query) {
  const Model plain = SpelledOut(model->definition(), query.likelihoods);
  if (query.task == Task::kMmap) {
    const Values truth = ConditionalSumsOf(plain, query);
    return Follow(model, query, [&](const Answer& answer) { CheckMmap(truth, answer); });
  }
  if (query.task == Task::kMeu) {
    const Values truth = ExpectedUtilitiesOf(plain, query.evidence);
    return Follow(model, query, [&](const Answer& answer) {
      CheckChoice(truth, answer, answer.utility_lower, answer.utility_upper);
    });
  }
  const Truth truth = Enumerate(plain, query.evidence);
  std::vector<double> ranks;
  if (query.top) ranks = SortedWeights(AllSolutions(plain, query.evidence));
  Answer before;
  return Follow(model, query, [&](const Answer& answer) {
    CheckUpdate(plain, query, truth, before, answer);
    if (query.top) CheckRanking(plain, query, ranks, answer);
    before = answer;
  });
}

}  // namespace bracket::test
