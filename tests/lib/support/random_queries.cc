#include "tests/lib/support/random_queries.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "lib/runtime/random.h"
#include "lib/solve/algorithms.h"
#include "tests/lib/support/checked_solve.h"

namespace bracket::test {
namespace {

std::vector<int> ShuffledVariables(const FactorGraph& graph, Random& random) {
  std::vector<int> variables(graph.domains.size());
  std::iota(variables.begin(), variables.end(), 0);
  random.Shuffle(variables);
  return variables;
}

Settings RandomNamed(const FactorGraph& graph, const Query& query, Random& random) {
  const AlgorithmEntry* entry = nullptr;
  while (entry == nullptr || entry->RunnerFor(query) == nullptr)
    entry = &EntryOf(static_cast<Algorithm>(1 + random.Below(static_cast<int>(Algorithm::kWmbIs))));
  Settings settings{entry->algorithm};
  if ((entry->settings & kIboundBit) != 0) settings.ibound = 1 + random.Below(4);
  if ((entry->settings & kSamplesBit) != 0) settings.samples = 100;
  if (query.task != Task::kMmap && (entry->settings & kIterationsBit) != 0 &&
      (entry->settings & kCostShiftingBit) == 0)
    settings.iterations = 3;
  if ((entry->settings & kOrderBit) != 0 && query.task != Task::kMmap && random.Below(3) == 0)
    settings.order = ShuffledVariables(graph, random);
  return settings;
}

}  // namespace

std::vector<Likelihood> RandomLikelihoods(const FactorGraph& graph, uint64_t seed) {
  Random random(seed);
  const bool only_rules_out = random.Below(4) == 0;
  std::vector<Likelihood> likelihoods(graph.domains.empty() ? 0 : 1 + random.Below(3));
  for (Likelihood& likelihood : likelihoods) {
    likelihood.variable = random.Below(3) == 0 ? 0 : random.Below(graph.variable_count());
    for (int state = 0; state < graph.domains[likelihood.variable]; ++state) {
      const double weight = std::array{0.2, 0.9, 7.0, 1e9, 1e-200}[random.Below(5)];
      likelihood.weights.push_back(random.Below(6) == 0 ? 0 : only_rules_out ? 1 : weight);
    }
  }
  return likelihoods;
}

void CheckEveryTask(const std::shared_ptr<const CompiledModel>& model, const Query& given,
                    uint64_t seed, bool exact_ones_finish) {
  using enum Algorithm;
  Random random(seed);
  std::vector<int> some = ShuffledVariables(model->definition(), random);
  for (const Observation& seen : given.evidence) std::erase(some, seen.variable);
  if (!some.empty()) some.resize(1 + random.Below(static_cast<int>(some.size())));
  for (const Task task : {Task::kMpe, Task::kPr, Task::kMar, Task::kMmap}) {
    if (task == Task::kMmap && some.empty()) continue;
    Query query = given;
    query.task = task;
    query.limits = {.seconds = 20, .threads = 1 + static_cast<int>(seed % 4 == 0)};
    if (task == Task::kMmap || (task == Task::kMar && seed % 3 == 0)) query.variables = some;
    for (int turn = 0; turn < 3; ++turn) {
      if (turn > 0) query.settings = RandomNamed(model->definition(), query, random);
      const Algorithm algorithm = query.settings.algorithm;
      SCOPED_TRACE(testing::Message()
                   << "task " << static_cast<int>(task) << ", " << EntryOf(algorithm).name);
      const bool exact =
          algorithm == kBe || algorithm == kCte || algorithm == kAobb || algorithm == kAobf;
      EXPECT_TRUE(Finished(CheckedSolve(model, query)) ||
                  !(turn == 0 || (exact && exact_ones_finish)));
    }
  }
  Query query = given;
  query.top = std::array{1, 3, 12}[seed % 3];
  SCOPED_TRACE("top");
  CheckedSolve(model, query);
}

}  // namespace bracket::test
