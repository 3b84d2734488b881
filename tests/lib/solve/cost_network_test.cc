// Cost networks, against enumeration in whole numbers.

#include <gmock/gmock.h>

#include <numeric>

#include "lib/model/tracked_totals.h"
#include "lib/runtime/random.h"
#include "tests/lib/support/checked_solve.h"
#include "tests/lib/support/enumeration.h"
#include "tests/lib/support/random_model.h"
#include "tests/lib/support/random_queries.h"

namespace bracket::test {
namespace {

// The feasible totals, ascending.
std::vector<int64_t> AllTotals(const Model& model) {
  std::vector<int64_t> totals;
  Assignment states(model.domains.size());
  Scope all(states.size());
  std::iota(all.begin(), all.end(), 0);
  do {
    totals.push_back(model.costs->Total(model, states));
  } while (NextEntry(all, model.domains, states));
  std::erase(totals, Costs::kForbidden);
  std::sort(totals.begin(), totals.end());
  return totals;
}

struct Sizes {
  int64_t step = 1;
  int64_t large = 0;  // half the entries are this much more
  int64_t constant = 0;
  int decimals = 0;
};

// A loopy network of small costs of both signs. Its bound is absent, at or just past the optimum,
// or among the other totals.
Model RandomNetwork(uint64_t seed, const Sizes& sizes) {
  Random random(seed);
  Model model;
  model.costs = {.decimals = sizes.decimals, .constant = sizes.constant};
  for (int i = 0; i < 8; ++i) model.domains.push_back(seed % 2 == 0 ? 2 : 1 + random.Below(3));
  for (int i = 0; i < 18; ++i) {
    Scope scope = {0, 1, 2, 3, 4, 5, 6, 7};
    random.Shuffle(scope);
    scope.resize(1 + random.Below(3));
    std::vector<int64_t>& table = model.costs->tables.emplace_back(TableSize(scope, model.domains));
    for (int64_t& cost : table) {
      cost = sizes.step * (random.Below(5) - 1) + (i % 3 == 0 ? sizes.large * random.Below(2) : 0);
      if (random.Below(40) == 0) cost = Costs::kForbidden;
    }
    model.factors.push_back({std::move(scope)});
  }
  if (const std::vector<int64_t> totals = AllTotals(model); !totals.empty()) {
    model.costs->bound =
        std::array{Costs::kForbidden, totals[0], totals[0] + 1, totals[totals.size() / 20],
                   totals[totals.size() / 2]}[seed % 5];
  }
  model.costs->FillLogs(model);
  return model;
}

// Returns whether the query finished.
bool CheckCosts(const Model& users, const Query& query) {
  const std::vector<int64_t> totals = AllTotals(users);
  const int64_t optimum = totals.empty() ? Costs::kForbidden : totals[0];
  const Answer last = Follow(Compiled(users), query, [&](const Answer& answer) {
    EXPECT_LE(answer.cost_bound, optimum);
    if (answer.assignment.empty()) return;
    EXPECT_EQ(answer.cost, users.costs->Total(users, answer.assignment));
    for (int rank = 0; rank < answer.solutions.size(); ++rank) {
      const Solution& solution = answer.solutions[rank];
      EXPECT_EQ(solution.cost, users.costs->Total(users, solution.assignment));
      EXPECT_TRUE(rank >= answer.proved_ranks || solution.cost == totals[rank]);
    }
  });
  EXPECT_TRUE(last.outcome != Outcome::kImpossible || totals.empty());
  EXPECT_TRUE(last.stop_reason == StopReason::kNone || last.stop_reason == StopReason::kFinished);
  if (last.outcome == Outcome::kSolved) {
    EXPECT_EQ(last.cost, optimum);
    EXPECT_EQ(last.cost_bound, optimum);
    EXPECT_EQ(last.proved_ranks, std::min<size_t>(query.top.value_or(0), totals.size()));
  }
  return Finished(last);
}

// How many queries on 20 networks did not finish.
int CountUnproved(const Sizes& sizes) {
  int unproved = 0;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    const Model users = RandomNetwork(seed, sizes);
    for (const Query& query :
         {Query{}, Query{.top = 9}, Query{.settings = {Algorithm::kBe}},
          Query{.settings = {Algorithm::kAobb, 2}}, Query{.settings = {Algorithm::kAobf, 2}}})
      unproved += !CheckCosts(users, query);
    CheckCosts(users, {.settings = {Algorithm::kMbe, 2}});
    CheckCosts(users, {.settings = {.algorithm = Algorithm::kFglp, .iterations = 5}});
  }
  return unproved;
}

TEST(CostNetworks, HaveExactOptima) {
  EXPECT_EQ(CountUnproved({}), 0);
  EXPECT_EQ(CountUnproved({.step = 76'911'689, .constant = 5}), 0);
  EXPECT_EQ(CountUnproved({.step = 7, .large = 1000, .decimals = 3}), 0);
}

TEST(CostNetworks, HaveExactOptimaWhereOneUnitIsUnderTheTolerance) {
  EXPECT_EQ(CountUnproved({.large = 100'000'000'000}), 0);
  EXPECT_EQ(CountUnproved({.constant = int64_t{1} << 62}), 0);
  EXPECT_EQ(CountUnproved({.large = 1000, .constant = -3, .decimals = 15}), 0);
}

TEST(CostNetworks, ClaimNoProofThatDoublesCannotGive) {
  EXPECT_GT(CountUnproved({.large = int64_t{1} << 58}), 0);
}

TEST(CostNetworks, AreProvedByAGapUnderOneStep) {
  // A triangle of differences, where shifting costs leaves a fractional bound.
  Model users{{{2, 2, 2}, {{{0, 1}}, {{1, 2}}, {{0, 2}}, {{0}}, {{1}}, {{2}}}}};
  const int64_t no = Costs::kForbidden;
  users.costs = {
      .tables = {{no, 0, 0, 0}, {no, 0, 0, 0}, {no, 0, 0, 0}, {0, 10}, {0, 10}, {0, 10}}};
  users.costs->FillLogs(users);
  const Query query{.settings = {Algorithm::kFglp}};
  EXPECT_EQ(CheckedSolve(Compiled(users), query).cost_bound, 20);
  EXPECT_GT(CheckedSolve(Compiled(FactorGraph(users)), query).log_upper, -16);
}

TEST(CostNetworks, RespectTheirBoundInEveryTask) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    const Model users = RandomNetwork(
        seed, {.step = seed % 3 == 0 ? 30 : 1, .decimals = static_cast<int>(seed % 3)});
    const auto model = Compiled(users, seed % 7 != 0);
    CheckEveryTask(model, {}, seed);
    CheckEveryTask(
        model,
        {.evidence = RandomEvidence(users, seed), .likelihoods = RandomLikelihoods(users, seed)},
        ~seed, /*exact_ones_finish=*/false);
  }
}

TEST(CostNetworks, KeepTheirMarginalsUnderLargeCosts) {
  int solved = 0;
  for (uint64_t seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE(seed);
    const Model small = RandomNetwork(seed, {});
    const Truth truth = Enumerate(SpelledOut(small));
    // Two tables gain costs that cancel, which changes no total.
    Model users = small;
    for (const int64_t cost : {30'000'000'001, -30'000'000'001}) {
      users.factors.push_back({{0}});
      users.costs->tables.emplace_back(users.domains[0], cost);
    }
    users.costs->FillLogs(users);
    for (const Algorithm algorithm : {Algorithm::kAuto, Algorithm::kBe}) {
      const Query query{.task = Task::kMar, .variables = {1}, .settings = {algorithm}};
      solved += Finished(Follow(Compiled(users), query, [&](const Answer& answer) {
        EXPECT_LE(answer.log_lower, truth.log_z + Slack(truth.log_z));
        EXPECT_GE(answer.log_upper, truth.log_z - Slack(truth.log_z));
        if (truth.log_z == kLogZero) return;
        EXPECT_LE(answer.marginals.lower[0], truth.marginals[1][0] + 1e-9);
        EXPECT_GE(answer.marginals.upper[0], truth.marginals[1][0] - 1e-9);
      }));
    }
  }
  EXPECT_GE(solved, 10);
}

TEST(CostNetworks, TrackTheirTotalsOnlyWithinTheLimit) {
  const Model users = RandomNetwork(4, {});
  EXPECT_TRUE(
      Close(Enumerate(TrackTotals(users, 1e6).value()).log_z, Enumerate(SpelledOut(users)).log_z));
  EXPECT_FALSE(TrackTotals(users, 100));
}

}  // namespace
}  // namespace bracket::test
