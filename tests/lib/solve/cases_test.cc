#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <thread>

#include "lib/runtime/kept.h"
#include "lib/solve/cases/case_solver.h"
#include "lib/solve/solver.h"
#include "tests/lib/support/checked_solve.h"
#include "tests/lib/support/enumeration.h"
#include "tests/lib/support/random_model.h"

namespace bracket::test {
namespace {

using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;

std::shared_ptr<const CompiledModel> WithTree(Model model,
                                              std::shared_ptr<MemoryBudget> memory = nullptr) {
  return std::make_shared<CompiledModel>(std::move(model),
                                         CompiledModel::Options{.memory = std::move(memory)});
}

std::unique_ptr<CaseSolver> CasesOf(std::shared_ptr<const CompiledModel> model,
                                    const Query& query) {
  std::unique_ptr<CaseSolver> cases = CaseSolver::Create(std::move(model), query).value();
  cases->Expect(1000, Stop());
  return cases;
}

bool FromTree(const Answer& answer) { return answer.method == "cluster tree"; }

// `graph` has the query's likelihoods as factors.
void ExpectCaseIsRight(const FactorGraph& graph, const Query& query, const Evidence& evidence,
                       const Answer& answer) {
  const Truth truth = Enumerate(graph, evidence);
  const double value = query.task == Task::kMpe ? truth.log_mpe : truth.log_z;
  EXPECT_EQ(answer.outcome, value == kLogZero ? Outcome::kImpossible : Outcome::kSolved);
  EXPECT_PRED2(Close, answer.log_lower, value);
  EXPECT_PRED2(Close, answer.log_upper, value);
  if (value == kLogZero) {
    EXPECT_TRUE(answer.assignment.empty() && answer.marginals.estimate.empty());
  } else if (query.task == Task::kMpe) {
    EXPECT_PRED2(Close, graph.LogWeight(answer.assignment), value);
    for (const Observation& seen : evidence)
      EXPECT_EQ(answer.assignment[seen.variable], seen.state);
  } else if (query.task == Task::kMar) {
    std::vector<double> expected;
    for (int variable = 0; variable < graph.variable_count(); ++variable) {
      if (!query.variables.empty() && variable != query.variables[0]) continue;
      expected.insert(expected.end(), truth.marginals[variable].begin(),
                      truth.marginals[variable].end());
    }
    for (const std::vector<double>& given :
         {answer.marginals.lower, answer.marginals.estimate, answer.marginals.upper}) {
      EXPECT_THAT(given, Pointwise(DoubleNear(1e-9), expected));
    }
  }
}

// A chain of binary variables, where equal neighbours weigh `same` and others `different`.
FactorGraph AgreeingChain(int length, double same, double different) {
  FactorGraph graph{std::vector<int>(length, 2)};
  for (int i = 1; i < length; ++i)
    graph.factors.push_back({{i - 1, i}, {same, different, different, same}});
  return graph;
}

TEST(Cases, AgreeWithEnumeration) {
  int from_tree = 0, cases_run = 0;
  for (uint64_t seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    FactorGraph graph = RandomModel(seed);
    const auto model = WithTree({graph});
    const int variable = static_cast<int>(seed % graph.variable_count());
    Query query;
    if (seed % 3 == 0) {
      Likelihood& soft = query.likelihoods.emplace_back(Likelihood{variable});
      Factor& factor = graph.factors.emplace_back(Factor{{variable}});
      for (int state = 0; state < graph.domains[variable]; ++state) {
        soft.weights.push_back(state == 1 ? 0 : 2.5 / (1 + state));
        factor.log_values.push_back(std::log(soft.weights.back()));
      }
    }
    for (const Task task : {Task::kMar, Task::kMpe, Task::kPr}) {
      query.task = task;
      query.variables = task == Task::kMar && seed % 5 == 0 ? std::vector{variable} : Scope{};
      const std::unique_ptr<CaseSolver> cases = CasesOf(model, query);
      for (uint64_t row = 0; row < 4; ++row, ++cases_run) {
        const Evidence evidence = RandomEvidence(graph, 7 * seed + row);
        const Answer& answer = *cases->Solve(evidence, Stop()).value();
        ExpectCaseIsRight(graph, query, evidence, answer);
        from_tree += FromTree(answer) ? 1 : 0;
      }
    }
  }
  // Extreme ranges, and models with no possible assignment, go to the general solver.
  EXPECT_GT(from_tree, cases_run * 0.6);
  EXPECT_LT(from_tree, cases_run);
}

TEST(Cases, SingleQueriesGetATreeAndThenAnswerAtOnce) {
  const auto model = WithTree({AgreeingChain(8, 0.5, -1)});
  const Query query{.task = Task::kMar, .evidence = {{3, 1}}};
  EXPECT_FALSE(Solver::Create(model, query).value()->AnswerAtOnce());
  EXPECT_TRUE(FromTree(CheckedSolve(model, query)));
  const std::optional<Answer> again = Solver::Create(model, query).value()->AnswerAtOnce();
  ASSERT_TRUE(again);
  ExpectCaseIsRight(model->graph(), query, query.evidence, *again);

  Query named = query;
  named.settings.algorithm = Algorithm::kIbp;
  EXPECT_FALSE(Solver::Create(model, named).value()->AnswerAtOnce());
}

TEST(Cases, ATinyProbabilityIsRescaled) {
  constexpr int kLength = 600;
  const auto cases = CasesOf(WithTree({AgreeingChain(kLength, 0, -5)}), {.task = Task::kMar});
  Evidence alternating;
  for (int i = 1; i < kLength; ++i) alternating.push_back({i, i % 2});
  const Answer& answer = *cases->Solve(alternating, Stop()).value();
  EXPECT_TRUE(FromTree(answer));
  EXPECT_PRED2(Close, answer.log_lower, -5.0 * (kLength - 2) + std::log1p(std::exp(-5)));
  EXPECT_NEAR(answer.marginals.estimate[1], 1 / (1 + std::exp(-5)), 1e-12);
}

TEST(Cases, AnUnderflowIsNotAZero) {
  FactorGraph graph = AgreeingChain(4, 0, kLogZero);
  for (int i = 0; i < 4; ++i) graph.factors.push_back({{i}, {0, 0}});
  const std::vector<double> tiny = {1, 1e-200};
  for (const Task task : {Task::kPr, Task::kMpe}) {
    const auto cases =
        CasesOf(WithTree({graph}), {.task = task, .likelihoods = {{0, tiny}, {3, tiny}}});
    const Answer& answer = *cases->Solve({{1, 1}}, Stop()).value();
    EXPECT_EQ(answer.outcome, Outcome::kSolved);
    EXPECT_PRED2(Close, answer.log_lower, 2 * std::log(1e-200));
  }
}

TEST(Cases, BadEvidenceFailsAlone) {
  const auto cases =
      CasesOf(WithTree({AgreeingChain(3, 0, -1)}), {.task = Task::kPr, .evidence = {{0, 1}}});
  const auto error = [&](const Evidence& evidence) {
    return std::string(cases->Solve(evidence, Stop()).status().message());
  };
  EXPECT_THAT(error({{0, 0}}), HasSubstr("observed in both"));
  EXPECT_THAT(error({{3, 0}}), HasSubstr("no variable 3"));
  EXPECT_THAT(error({{1, 2}}), HasSubstr("no state 2"));
  EXPECT_PRED2(Close, cases->Solve({{1, 0}, {2, 0}}, Stop()).value()->log_lower, -1);
}

TEST(Cases, AnEvictedTreeIsCompiledAgain) {
  const auto memory = std::make_shared<MemoryBudget>(64 << 20, MemoryBudget::Spare{0, 0});
  const auto model = WithTree({AgreeingChain(8, 0.5, -1)}, memory);
  const Query query{.task = Task::kPr};
  EXPECT_TRUE(FromTree(CheckedSolve(model, query)));
  EXPECT_GT(memory->used(), 0);
  while (memory->shelf()->EvictOldest()) continue;
  EXPECT_EQ(memory->used(), 0);
  EXPECT_TRUE(FromTree(CheckedSolve(model, query)));
  EXPECT_EQ(model->Describe(Stop()).compilations, 2);
}

TEST(Cases, ThreadsShareATree) {
  const FactorGraph graph = RandomModel(1);
  const auto model = WithTree({graph});
  const Query query{.task = Task::kMar};
  std::vector<std::jthread> threads;
  threads.reserve(3);
  for (uint64_t thread = 0; thread < 3; ++thread) {
    threads.emplace_back([&, thread] {
      const auto cases = CasesOf(model, query);
      for (uint64_t row = 0; row < 30; ++row) {
        const Evidence evidence = RandomEvidence(graph, 100 * thread + row);
        ExpectCaseIsRight(graph, query, evidence, *cases->Solve(evidence, Stop()).value());
      }
    });
  }
}

}  // namespace
}  // namespace bracket::test
