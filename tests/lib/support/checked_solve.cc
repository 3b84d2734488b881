#include "tests/lib/support/checked_solve.h"

#include <gtest/gtest.h>

#include <mutex>

#include "tests/lib/support/enumeration.h"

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
  EXPECT_GE(answer.log_lower, before.log_lower);
  EXPECT_LE(answer.log_upper, before.log_upper);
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

std::shared_ptr<const CompiledModel> Compiled(FactorGraph graph, bool long_lived) {
  return std::make_shared<CompiledModel>(
      std::move(graph),
      CompiledModel::Options{std::make_shared<MemoryBudget>(int64_t{4} << 30), long_lived});
}

Answer CheckedSolve(const std::shared_ptr<const CompiledModel>& model, const Query& query) {
  const Truth truth = Enumerate(model->graph(), query.evidence);
  const auto solver = Solver::Create(model, query);
  EXPECT_TRUE(solver.ok()) << solver.status();
  if (!solver.ok()) return {};
  std::mutex mutex;
  Answer before;
  const Stop never;
  const absl::StatusOr<Answer> last = (*solver)->Run(never, [&] {
    const std::lock_guard lock(mutex);
    Answer answer = (*solver)->Latest();
    CheckUpdate(model->graph(), query, truth, before, answer);
    before = std::move(answer);
  });
  EXPECT_TRUE(last.ok()) << last.status();
  if (!last.ok()) return {};
  EXPECT_NE(last->outcome, Outcome::kRunning);
  CheckUpdate(model->graph(), query, truth, before, *last);
  return *last;
}

}  // namespace bracket::test
