#include "lib/kernel/eliminate.h"

#include <gtest/gtest.h>

#include <cmath>

#include "hwy/targets.h"
#include "lib/runtime/random.h"

namespace bracket {
namespace {

struct Problem {
  FactorGraph graph;
  Scope output;
};

Problem RandomProblem(Random& random, double most_entries) {
  Problem problem;
  FactorGraph& graph = problem.graph;
  const int largest_domain = std::array{2, 2, 3, 5, 40}[random.Below(5)];
  for (double size = 1; size * largest_domain <= most_entries; size *= graph.domains.back()) {
    graph.domains.push_back(random.Below(8) == 0 ? 1 : 2 + random.Below(largest_domain - 1));
  }
  const double kept_share = random.Uniform() * 1.3;
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    if (random.Uniform() < kept_share) problem.output.push_back(variable);
  }
  graph.factors.resize(1 + random.Below(5));
  const double range = random.Below(2) == 0 ? 3 : 2000;
  for (Factor& factor : graph.factors) {
    const double share = random.Uniform() * 1.2;
    for (int variable = 0; variable < graph.variable_count(); ++variable) {
      if (random.Uniform() < share) factor.scope.push_back(variable);
    }
    if (random.Below(4) == 0) random.Shuffle(factor.scope);
    factor.log_values.resize(static_cast<size_t>(TableSize(factor.scope, graph.domains)));
    for (double& value : factor.log_values) {
      value = range * (random.Uniform() - 0.5);
      if (random.Below(10) == 0) value = kLogZero;
    }
  }
  return problem;
}

double ReducePlainly(const std::vector<double>& terms, Reduction reduction) {
  const bool least = reduction.kind == Reduction::Kind::kMin || reduction.weight < 0;
  const double pivot = least ? *std::min_element(terms.begin(), terms.end())
                             : *std::max_element(terms.begin(), terms.end());
  if (reduction.kind != Reduction::Kind::kPowerSum || pivot == kLogZero) return pivot;
  double sum = 0;
  for (const double term : terms) sum += std::exp((term - pivot) / reduction.weight);
  return pivot + reduction.weight * std::log(sum);
}

std::vector<double> EliminatePlainly(const Problem& problem, Reduction reduction) {
  const FactorGraph& graph = problem.graph;
  std::vector<int> sizes(graph.domains.size(), 1);
  for (const int variable : problem.output) sizes[variable] = graph.domains[variable];
  for (const Factor& factor : graph.factors) {
    for (const int variable : factor.scope) sizes[variable] = graph.domains[variable];
  }
  std::vector<std::vector<double>> terms(static_cast<size_t>(TableSize(problem.output, sizes)));
  Assignment states(sizes.size());
  for (size_t carry = 0; carry < sizes.size() || sizes.empty();) {
    double term = 0;
    for (const Factor& factor : graph.factors) {
      const double value = factor.log_values[TableIndex(factor.scope, sizes, states)];
      term += value;
    }
    terms[TableIndex(problem.output, sizes, states)].push_back(term);
    if (sizes.empty()) break;
    for (carry = 0; carry < sizes.size() && ++states[carry] == sizes[carry];) states[carry++] = 0;
  }
  std::vector<double> expected;
  expected.reserve(terms.size());
  for (const std::vector<double>& list : terms) expected.push_back(ReducePlainly(list, reduction));
  return expected;
}

std::vector<TableView> Views(const FactorGraph& graph) {
  std::vector<TableView> views;
  views.reserve(graph.factors.size());
  for (const Factor& factor : graph.factors) views.push_back(ViewOf(factor));
  return views;
}

TEST(Eliminate, MatchesAPlainComputationOnEveryTarget) {
  const auto targets = hwy::SupportedAndGeneratedTargets();
  const Stop never;
  Workers workers(2);
  for (int seed = 0; seed < 360; ++seed) {
    Random random(seed);
    const Reduction reduction =
        std::array{Reduction::Max(), Reduction::Min(), Reduction::LogSum(),
                   Reduction::Weighted(0.3), Reduction::Weighted(-0.7)}[seed % 5];
    const Problem problem =
        RandomProblem(random, seed < 18 ? 3e5 : std::exp2(1 + random.Below(13)));
    const std::vector<double> expected = EliminatePlainly(problem, reduction);
    for (const auto target : targets) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << " on " << hwy::TargetName(target));
      hwy::SetSupportedTargetsForTest(target);
      std::vector<double> output(expected.size());
      const bool whole = Eliminate(problem.graph.domains, Views(problem.graph), problem.output,
                                   output.data(), reduction, {never, workers, nullptr});
      hwy::SetSupportedTargetsForTest(0);
      ASSERT_TRUE(whole);
      for (size_t i = 0; i < output.size(); ++i) {
        if (output[i] == expected[i]) continue;
        ASSERT_TRUE(std::isfinite(expected[i]));
        ASSERT_NEAR(output[i], expected[i], 1e-11 * (1 + std::abs(expected[i])));
      }
    }
  }
}

TEST(Eliminate, ReadsSlices) {
  const std::vector<int> domains = {2, 3, 2};
  const std::vector<double> table = {0, 1, 2, 3, 4, 5, 11, 10, 9, 8, 7, 6};
  const Scope scope = {0, 2};
  const std::vector<int64_t> strides = {6, 1};
  const TableView middle_row{scope, table.data() + 2, strides};
  EXPECT_EQ(EliminateToFactor(domains, {&middle_row, 1}, {2}).log_values,
            (std::vector<double>{9, 8}));
}

TEST(Eliminate, StopsInsideALargeTable) {
  const std::vector<int> domains(3, 1 << 13);
  const std::vector<double> values(domains[0]);
  const Scope all = {0, 1, 2};
  std::vector<TableView> inputs;
  inputs.reserve(all.size());
  for (const int& variable : all) inputs.push_back({{&variable, 1}, values.data()});
  const Stop never;
  const Stop soon(never, 0.005);
  Workers workers(2);
  double output = 0;
  EXPECT_FALSE(
      Eliminate(domains, inputs, {}, &output, Reduction::LogSum(), {soon, workers, nullptr}));
}

}  // namespace
}  // namespace bracket
