#include "tests/lib/support/sum_checks.h"

#include <gtest/gtest.h>

#include <numeric>

#include "lib/runtime/random.h"
#include "lib/simplify/reindex.h"
#include "tests/lib/support/random_model.h"

namespace bracket::test {

std::vector<int> AllVariables(const FactorGraph& graph) {
  std::vector<int> variables(graph.domains.size());
  std::iota(variables.begin(), variables.end(), 0);
  return variables;
}

FactorGraph OrderedRandomModel(uint64_t seed) {
  const FactorGraph graph = RandomModel(seed);
  return Renumber(graph, AllVariables(graph));
}

void ExpectWithin(const Distributions& lower, const Distributions& truth,
                  const Distributions& upper) {
  ASSERT_EQ(lower.size(), truth.size());
  ASSERT_EQ(upper.size(), truth.size());
  for (size_t variable = 0; variable < truth.size(); ++variable) {
    ASSERT_EQ(lower[variable].size(), truth[variable].size()) << "variable " << variable;
    ASSERT_EQ(upper[variable].size(), truth[variable].size()) << "variable " << variable;
    for (size_t state = 0; state < truth[variable].size(); ++state) {
      EXPECT_LE(lower[variable][state], truth[variable][state] + 1e-9) << "variable " << variable;
      EXPECT_GE(upper[variable][state], truth[variable][state] - 1e-9) << "variable " << variable;
    }
  }
}

FactorGraph NoisyOrChains(uint64_t seed) {
  constexpr int kCauses = 5;
  Random random(seed);
  FactorGraph graph{std::vector<int>(2 + kCauses, 2)};
  std::vector<int> causes(kCauses);
  std::iota(causes.begin(), causes.end(), 2);
  graph.domains[2] = 3;
  for (const int cause : causes) {
    Factor& prior = graph.factors.emplace_back(Factor{{cause}});
    for (int state = 0; state < graph.domains[cause]; ++state)
      prior.log_values.push_back(-3 * random.Uniform());
  }
  const int off = static_cast<int>(seed % 2);
  for (const int effect : {0, 1}) {
    random.Shuffle(causes);
    int before = -1;
    for (int i = random.Below(2); i < kCauses; ++i) {
      const int after = i + 1 == kCauses ? effect : graph.variable_count();
      if (after != effect) graph.domains.push_back(2);
      std::vector<double> stays(graph.domains[causes[i]]);
      for (double& chance : stays) chance = random.Below(9) / 8.0;
      stays[random.Below(2)] = 1 - random.Below(2) / 16.0;
      Factor link{{causes[i], after}};
      if (before >= 0) link.scope.insert(link.scope.begin(), before);
      for (int earlier = 0; earlier < (before < 0 ? 1 : 2); ++earlier) {
        for (const double chance : stays) {
          const double stays_off = before < 0 || earlier == off ? chance : 0;
          for (const int state : {0, 1})
            link.log_values.push_back(std::log(state == off ? stays_off : 1 - stays_off));
        }
      }
      graph.factors.push_back(std::move(link));
      before = after;
    }
  }
  return graph;
}

}  // namespace bracket::test
