// Marginal MAP, the K best and maximum expected utility, each against enumeration.

#include <gmock/gmock.h>

#include <numeric>

#include "lib/generate/generate.h"
#include "lib/order/constrained_order.h"
#include "lib/runtime/random.h"
#include "lib/search/ranked_search.h"
#include "lib/search/sum_annealer.h"
#include "lib/simplify/reindex.h"
#include "lib/solve/meu/expectation.h"
#include "lib/solve/mmap/mixed_search.h"
#include "lib/solve/sub_solve.h"
#include "tests/lib/support/checked_solve.h"
#include "tests/lib/support/enumeration.h"
#include "tests/lib/support/mixed_checks.h"
#include "tests/lib/support/random_model.h"
#include "tests/lib/support/status.h"

namespace bracket::test {
namespace {

// A job outside any solver, for the parts that the schedule does not need on models this small.
struct Rig {
  Rig(const FactorGraph& graph, Query asked)
      : model(Compiled(graph)), query(std::move(asked)), board(model->graph(), query) {}

  std::shared_ptr<const CompiledModel> model;
  Query query;
  Board board;
  Stop never;
  Workers workers{1};
  Job job{*model, query, board, {never, workers, std::make_shared<MemoryBudget>(1 << 28)}};
};

TEST(Mmap, EveryAlgorithmAgreesWithEnumeration) {
  using enum Algorithm;
  for (uint64_t seed = 0; seed < 160; ++seed) {
    SCOPED_TRACE(seed);
    const auto model = Compiled(RandomModel(seed), seed % 3 == 0);
    Query query = RandomMmap(model->graph(), seed);
    if (query.variables.empty()) continue;
    const Values truth = ConditionalSumsOf(model->graph(), query);
    for (const Algorithm algorithm : {kAuto, kBe, kMbe, kWmb, kAobb}) {
      query.settings = {algorithm};
      if (algorithm != kAuto && algorithm != kBe) query.settings.ibound = 1 + seed % 3;
      const Answer last =
          Follow(model, query, [&](const Answer& answer) { CheckMmap(truth, answer); });
      EXPECT_TRUE(Finished(last) || algorithm == kMbe || algorithm == kWmb);
    }
  }
}

TEST(Mmap, ShrinkingAndSearchOverWideSumsAgreeWithEnumeration) {
  int shrunk = 0;
  for (uint64_t seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    const FactorGraph graph = RandomModel(seed);
    Rig rig(graph, RandomMmap(graph, seed));
    const Values truth = ConditionalSumsOf(graph, rig.query);
    if (truth.best == kLogZero) continue;
    MixedProblem problem(rig.job);
    problem.Simplify();
    const auto first = *truth.of.begin();
    rig.board.OfferChoice(first.first, first.second);
    shrunk += problem.DropNegligibleStates(rig.never);
    const ConstrainedOrderSearch orders(problem.graph(), problem.maximised(), seed, rig.never);
    const auto narrow = [&](const FactorGraph& ordered) {
      return *PlanMiniBuckets(ordered, BucketLimits{.variables = 2}, rig.never);
    };
    MixedTables::Build(problem, orders.unconstrained().variables, narrow, Relaxation::kHolder)
        ->Decode(problem, false);
    CheckMmap(truth, rig.board.Read(true));
    auto tables = MixedTables::Build(problem, orders.best().variables, narrow, Relaxation::kHolder);
    MixedSearch(problem, std::move(*tables), {.total_size = kInfinity}).Run(rig.never);
    const Answer last = rig.board.Close(StopReason::kFinished);
    CheckMmap(truth, last);
    EXPECT_EQ(last.outcome, Outcome::kSolved);
  }
  EXPECT_GT(shrunk, 0);
}

// The first, greedy assignment is within the tolerance of the best, and ends the solve.
TEST(SubSolve, TellsItsListenerOnlyBoundsThatWereProved) {
  const FactorGraph graph{{2, 2}, {{{0, 1}, {0, 0, 0, 1e-8}}}, -42};
  Rig rig(graph, {});
  double upper = kInfinity;
  const Answer last =
      SubSolve(rig.job, graph, {}, kInfinity, {.on_upper = [&](double bound) { upper = bound; }});
  EXPECT_EQ(last.outcome, Outcome::kSolved);
  EXPECT_DOUBLE_EQ(upper, -42 + 1e-8);
}

// The MPE's log is near -42, so its proof ignores the 1e-8 that the answer, near 0, may not.
TEST(Mmap, DoesNotInheritTheToleranceOfAnMpe) {
  constexpr int kSummed = 60;
  constexpr double kBest = 1e-8;
  FactorGraph graph{std::vector<int>(2 + kSummed, 2), {}, -kSummed * std::log(2.0)};
  graph.factors.push_back({{0, 1}, {0, 0, 0, kBest}});
  for (int a = 2; a < graph.variable_count(); ++a) {
    for (int b = 2; b < a; ++b) graph.factors.push_back({{b, a}, {0, 0, 0, 5e-14}});
  }
  const Query query{.task = Task::kMmap, .variables = {0, 1}, .limits = {.seconds = 0.3}};
  Follow(Compiled(graph, /*long_lived=*/false), query,
         [&](const Answer& answer) { EXPECT_GE(answer.log_upper, kBest - Slack(kBest)); });
}

TEST(Mmap, LocalSearchClimbsOnExactSums) {
  int climbs = 0;
  for (uint64_t seed = 0; seed < 64; ++seed) {
    SCOPED_TRACE(seed);
    std::vector<int> all(RandomModel(seed).domains.size());
    std::iota(all.begin(), all.end(), 0);
    const FactorGraph graph = Renumber(RandomModel(seed), all);
    const auto middle = all.begin() + std::ssize(all) / 2;
    Rig rig(graph, {.task = Task::kMmap, .variables = {middle, all.end()}});
    const Values truth = ConditionalSumsOf(graph, rig.query);
    if (truth.best == kLogZero) continue;
    SumAnnealer annealer(ConditionalSums::Make(graph, {all.begin(), middle}, rig.job.resources),
                         seed);
    annealer.Offer(AllSolutions(graph, {})[0].assignment, rig.job.resources);
    do {
      EXPECT_TRUE(Close(annealer.log_best(), truth.Of(Cut(annealer.best(), rig.query.variables))));
    } while (annealer.Run(Stop(rig.never, 1e-3), rig.job.resources) && ++climbs);
  }
  EXPECT_GT(climbs, 30);
}

// Too wide for the schedule to sum out, so that its rounds run.
TEST(Mmap, SearchAgreesWithEliminationOnGrids) {
  for (uint64_t seed = 0; seed < 2; ++seed) {
    const auto model =
        Compiled(Generate({.family = Family::kIsing, .seed = seed, .rows = 10}).value().graph);
    Query query{.task = Task::kMmap, .limits = {.threads = 2}, .settings = {Algorithm::kBe}};
    for (int i = 0; i < 14; ++i) query.variables.push_back(i * 37 % 100);
    const double best = Follow(model, query, [](const Answer&) {}).log_lower;
    query.settings = {};
    const Answer last = Follow(model, query, [&](const Answer& answer) {
      EXPECT_LE(answer.log_lower, best + Slack(best));
      EXPECT_GE(answer.log_upper, best - Slack(best));
    });
    EXPECT_EQ(last.outcome, Outcome::kSolved);
    EXPECT_GT(last.nodes, 0);
  }
}

TEST(Top, AgreesWithEnumeration) {
  for (uint64_t seed = 0; seed < 160; ++seed) {
    SCOPED_TRACE(seed);
    const auto model = Compiled(RandomModel(seed), seed % 3 == 0);
    const Query query{.evidence = RandomEvidence(model->graph(), seed),
                      .top = std::array{1, 2, 7, 20, 45}[seed % 5]};
    const std::vector<double> truth = SortedWeights(AllSolutions(model->graph(), query.evidence));
    Follow(model, query,
           [&](const Answer& answer) { CheckRanking(model->graph(), query, truth, answer); });
  }
}

TEST(Top, RankedSearchNeedsNoExactTables) {
  for (uint64_t seed = 0; seed < 160; ++seed) {
    SCOPED_TRACE(seed);
    std::vector<int> order(RandomModel(seed).domains.size());
    std::iota(order.begin(), order.end(), 0);
    const auto graph = std::make_shared<const FactorGraph>(Renumber(RandomModel(seed), order));
    const std::vector<Solution> all = AllSolutions(*graph, {});
    if (all.empty()) continue;
    const Assignment& best =
        std::max_element(all.begin(), all.end(), [](const Solution& a, const Solution& b) {
          return a.log_value < b.log_value;
        })->assignment;
    const std::vector<double> truth = SortedWeights(all);
    Rig rig(*graph, {.top = 30});
    auto tree = MiniBucketTree::Build(
        graph,
        *PlanMiniBuckets(*graph, BucketLimits{.variables = 1 + static_cast<int>(seed % 3)},
                         rig.never),
        Relaxation::kMax, true, rig.job.resources);
    RankedSearch search(std::make_shared<SearchSpace>(std::move(*tree)), best, 30,
                        rig.job.resources.memory);
    rig.board.OfferAssignment(best);
    search.Run(rig.never, kLogZero, [&](const Assignment& found) {
      rig.board.OfferAssignment(found);
      rig.board.OfferUnlisted(search.LogUnlisted());
      CheckRanking(*graph, rig.query, truth, rig.board.Read(true));
      return rig.board.LogLastListed();
    });
    rig.board.OfferUnlisted(search.LogUnlisted());
    CheckRanking(*graph, rig.query, truth, rig.board.Close(StopReason::kFinished));
  }
}

// Chance variables with zeros among their rows, decisions, and utilities of both signs with ties.
Model RandomDiagram(uint64_t seed) {
  Random random(seed);
  Model model;
  const auto some_of = [&](int count) {
    Scope scope(count);
    std::iota(scope.begin(), scope.end(), 0);
    random.Shuffle(scope);
    scope.resize(std::min(count, random.Below(4)));
    return scope;
  };
  const int count = 2 + random.Below(7);
  for (int variable = 0; variable < count; ++variable) {
    const int states = model.domains.emplace_back(random.Below(8) == 0 ? 1 : 2 + random.Below(2));
    if (random.Below(3) == 0) {
      model.decisions.push_back({variable});
      continue;
    }
    Factor& table = model.factors.emplace_back(Factor{some_of(variable)});
    for (auto rows = static_cast<int>(TableSize(table.scope, model.domains)); rows > 0; --rows) {
      std::vector<double> row(states);
      for (double& weight : row) weight = random.Below(3);
      row[random.Below(states)] += 1;
      const double total = std::accumulate(row.begin(), row.end(), 0.0);
      for (const double weight : row) table.log_values.push_back(std::log(weight / total));
    }
    table.scope.push_back(variable);
  }
  for (int tables = 1 + random.Below(4); tables > 0; --tables) {
    UtilityTable& utility = model.utilities.emplace_back(UtilityTable{"", some_of(count)});
    utility.values.resize(static_cast<size_t>(TableSize(utility.scope, model.domains)));
    for (double& value : utility.values)
      value = seed % 2 == 0 ? random.Below(3) - 1 : 200 * random.Uniform() - 120;
  }
  return model;
}

TEST(Meu, AgreesWithEnumeration) {
  int answered = 0;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    const Model diagram = RandomDiagram(seed);
    const auto model = Compiled(diagram);
    Query query{.task = Task::kMeu, .evidence = RandomEvidence(diagram, seed)};
    if (const auto solver = Solver::Create(model, query); !solver.ok()) {
      EXPECT_THAT(solver, IsRefusedWith("is downstream of decision"));
      continue;
    }
    const Values truth = ExpectedUtilitiesOf(diagram, query.evidence);
    EXPECT_TRUE(Finished(Follow(model, query, [&](const Answer& answer) {
      CheckChoice(truth, answer, answer.utility_lower, answer.utility_upper);
    })));
    if (truth.best == kLogZero) continue;
    ++answered;

    const Diagram::Ancestry seen = Diagram(diagram, query.evidence).AncestryOf({});
    const double log_evidence = Enumerate(seen.graph, seen.evidence).log_z;
    const Rig rig(diagram, {});
    double ceiling = 0;
    for (const UtilityTable& utility : diagram.utilities) {
      ceiling +=
          CeilingOf(utility, Diagram(diagram, query.evidence), log_evidence, rig.job.resources);
    }
    EXPECT_GE(ceiling, truth.best - 1e-9);

    const Diagram::Ancestry selector =
        SelectorModel(diagram.utilities, Diagram(diagram, query.evidence));
    double best = std::exp(ConditionalSumsOf(selector.graph, {.evidence = selector.evidence,
                                                              .variables = selector.open})
                               .best -
                           log_evidence);
    for (const UtilityTable& utility : diagram.utilities)
      best += *std::min_element(utility.values.begin(), utility.values.end());
    EXPECT_NEAR(best, truth.best, 1e-9);
  }
  EXPECT_GT(answered, 150);
}

// More decisions than a table of expectations can hold.
constexpr int kSteps = 24;

// Variable 2 * kSteps ends in state 1 if every step succeeds, each with its decision's chance.
Model ChainOfDecisions(double first_chance, double second_chance) {
  Model model{{{2}, {{{0}, {kLogZero, 0}}}}};
  for (int step = 0; step < kSteps; ++step) {
    const int decision = model.variable_count();
    model.domains.insert(model.domains.end(), {2, 2});
    model.decisions.push_back({decision});
    model.factors.push_back(
        {{decision - 1, decision, decision + 1},
         {0, kLogZero, 0, kLogZero, std::log1p(-first_chance), std::log(first_chance),
          std::log1p(-second_chance), std::log(second_chance)}});
  }
  return model;
}

Answer FollowUtility(const Model& model, double best) {
  return Follow(Compiled(model), {.task = Task::kMeu}, [&](const Answer& answer) {
    EXPECT_LE(answer.utility_lower, best + Slack(best));
    EXPECT_GE(answer.utility_upper, best - Slack(best));
  });
}

// A machine survives each step with probability 0.99 if serviced, and else 0.5. The first service
// costs 2.
TEST(Meu, ChoosesALongChainOfDecisions) {
  Model model = ChainOfDecisions(0.5, 0.99);
  model.utilities = {{"reward", {2 * kSteps}, {-10, 100}}, {"cost", {1}, {0, -2}}};
  const Answer last = FollowUtility(model, -12 + 110 * std::pow(0.99, kSteps));
  EXPECT_EQ(last.outcome, Outcome::kSolved);
  EXPECT_EQ(last.assignment, Assignment(kSteps, 1));
}

TEST(Meu, KeepsItsBoundsBesideARuinThatIsAvoided) {
  Model model = ChainOfDecisions(0.5, 1);
  for (const double ruin : {-1e3, -1e5, -1e7, -1e9, -1e12}) {
    SCOPED_TRACE(ruin);
    model.utilities = {{"reward", {2 * kSteps}, {ruin, 1.5}}, {"cost", {1}, {0, -2}}};
    const Answer last = FollowUtility(model, -0.5);
    EXPECT_EQ(last.assignment, Assignment(kSteps, 1));
    EXPECT_LE(last.utility_upper - last.utility_lower, 2e-8 * -ruin);
    EXPECT_TRUE(last.outcome == Outcome::kSolved || ruin < -1e3);
  }
}

TEST(MixedTasks, RefuseWhatHasNoAnswer) {
  const auto refused = [](const Query& query, const std::string& text, int variables = 3) {
    EXPECT_THAT(Solver::Create(Compiled({std::vector<int>(variables, 2)}), query),
                IsRefusedWith(text));
  };
  refused({Task::kMmap}, "mmap needs at least one");
  refused({Task::kMmap, {}, {3}}, "there is no variable 3");
  refused({Task::kMmap, {}, {1, 1}}, "variable 1 is listed twice");
  refused({Task::kMmap, {{1, 0}}, {1}}, "variable 1 is observed");
  refused({Task::kMmap, {}, {1}, {}, {.algorithm = Algorithm::kBe, .order = {0, 1, 2}}},
          "1 comes before the summed variable 2");
  refused({Task::kMmap, {}, {1}, {}, {.algorithm = Algorithm::kWmb, .iterations = 2}},
          "iterations does not apply to mmap");
  refused({Task::kMmap, {}, {1}, {}, {Algorithm::kIbp}}, "ibp does not apply to mmap");
  refused({Task::kMeu}, "no utility table");
  refused({.top = 0}, "top is 0, and must be from 1 to 10000");
  refused({.top = 10'001}, "top is 10001");
  refused({.top = 10'000}, "times the model's 2501 variables", 2501);
  refused({.task = Task::kPr, .top = 2}, "top applies only to mpe");
  refused({.settings = {Algorithm::kBe}, .top = 2}, "top applies only to algorithm auto");
}

}  // namespace
}  // namespace bracket::test
