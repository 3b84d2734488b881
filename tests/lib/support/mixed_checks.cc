#include "tests/lib/support/mixed_checks.h"

#include <gtest/gtest.h>

#include <numeric>
#include <set>

#include "lib/kernel/log_sum.h"
#include "lib/runtime/random.h"
#include "lib/simplify/reindex.h"
#include "tests/lib/support/enumeration.h"
#include "tests/lib/support/random_model.h"

namespace bracket::test {

std::vector<Solution> AllSolutions(const FactorGraph& graph, const Evidence& evidence) {
  std::vector<Solution> all;
  const FactorGraph given = Condition(graph, evidence);
  Assignment states(graph.domains.size());
  for (bool more = true; more;) {
    Assignment whole = WithEvidence(states, evidence);
    if (const double weight = graph.LogWeight(whole); weight > kLogZero)
      all.push_back({std::move(whole), weight});
    more = false;
    for (size_t i = 0; i < states.size() && !more; ++i)
      more = (states[i] = (states[i] + 1) % given.domains[i]) != 0;
  }
  return all;
}

Assignment Cut(const Assignment& states, const std::vector<int>& variables) {
  Assignment part(variables.size());
  for (size_t i = 0; i < part.size(); ++i) part[i] = states[variables[i]];
  return part;
}

Values ConditionalSumsOf(const FactorGraph& graph, const Query& query) {
  Values sums;
  for (const Solution& solution : AllSolutions(graph, query.evidence)) {
    double& sum =
        sums.of.try_emplace(Cut(solution.assignment, query.variables), kLogZero).first->second;
    sum = LogAdd(sum, solution.log_value);
    sums.best = std::max(sums.best, sum);
  }
  return sums;
}

Values ExpectedUtilitiesOf(const Model& model, const Evidence& evidence) {
  std::vector<int> decisions;
  decisions.reserve(model.decisions.size());
  for (const Decision& decision : model.decisions) decisions.push_back(decision.variable);
  Values values;
  std::map<Assignment, double> masses;
  for (const auto& [states, log_weight, cost] : AllSolutions(model, evidence)) {
    masses[Cut(states, decisions)] += std::exp(log_weight);
    for (const UtilityTable& utility : model.utilities) {
      values.of[Cut(states, decisions)] +=
          std::exp(log_weight) * utility.values[TableIndex(utility.scope, model.domains, states)];
    }
  }
  for (auto& [choice, value] : values.of)
    values.best = std::max(values.best, value /= masses[choice]);
  return values;
}

void CheckChoice(const Values& truth, const Answer& answer, double lower, double upper) {
  EXPECT_LE(lower, upper);
  EXPECT_GE(upper, truth.best - Slack(truth.best)) << answer.method;
  if (lower > kLogZero) {
    EXPECT_LE(lower, truth.Of(answer.assignment) + Slack(lower)) << answer.method;
  }
  if (answer.outcome == Outcome::kSolved) {
    EXPECT_TRUE(truth.best > kLogZero && Close(lower, truth.best));
  }
}

void CheckMmap(const Values& truth, const Answer& answer) {
  CheckChoice(truth, answer, answer.log_lower, answer.log_upper);
}

Query RandomMmap(const FactorGraph& graph, uint64_t seed) {
  Random random(seed);
  Query query{.task = Task::kMmap, .evidence = RandomEvidence(graph, seed)};
  if (query.evidence.size() == graph.domains.size()) query.evidence.clear();
  std::sort(query.evidence.begin(), query.evidence.end());
  query.variables.resize(graph.domains.size());
  std::iota(query.variables.begin(), query.variables.end(), 0);
  for (const Observation& seen : query.evidence) std::erase(query.variables, seen.variable);
  random.Shuffle(query.variables);
  if (!query.variables.empty())
    query.variables.resize(1 + random.Below(static_cast<int>(query.variables.size())));
  query.limits.threads = 1 + static_cast<int>(seed % 2);
  return query;
}

std::vector<double> SortedWeights(const std::vector<Solution>& solutions) {
  std::vector<double> weights(solutions.size());
  for (size_t i = 0; i < weights.size(); ++i) weights[i] = solutions[i].log_value;
  std::sort(weights.rbegin(), weights.rend());
  return weights;
}

void CheckRanking(const FactorGraph& graph, const Query& query, const std::vector<double>& truth,
                  const Answer& answer) {
  std::set<Assignment> distinct;
  ASSERT_LE(answer.solutions.size(), std::min<size_t>(*query.top, truth.size()));
  for (int rank = 0; rank < answer.solutions.size(); ++rank) {
    const Solution& solution = answer.solutions[rank];
    const bool right = solution.assignment.size() == graph.domains.size() &&
                       distinct.insert(solution.assignment).second &&
                       solution.assignment == WithEvidence(solution.assignment, query.evidence) &&
                       Close(solution.log_value, graph.LogWeight(solution.assignment)) &&
                       (rank == 0 || solution.log_value <= answer.solutions[rank - 1].log_value) &&
                       (rank >= answer.proved_ranks || Close(solution.log_value, truth[rank]));
    ASSERT_TRUE(right) << "rank " << rank;
  }
  if (!truth.empty()) {
    EXPECT_GE(answer.log_upper, truth[0] - Slack(truth[0]));
  }
  if (answer.outcome == Outcome::kRunning) return;
  EXPECT_EQ(answer.outcome, truth.empty() ? Outcome::kImpossible : Outcome::kSolved);
  EXPECT_EQ(answer.proved_ranks, std::min<size_t>(*query.top, truth.size()));
}

}  // namespace bracket::test
