// Noisy-OR and noisy-MAX nodes, against the enumeration of their whole tables.

#include <gmock/gmock.h>

#include <numeric>

#include "lib/model/noisy_bound.h"
#include "lib/runtime/random.h"
#include "tests/lib/support/checked_solve.h"
#include "tests/lib/support/enumeration.h"
#include "tests/lib/support/mixed_checks.h"
#include "tests/lib/support/random_queries.h"
#include "tests/lib/support/status.h"

namespace bracket::test {
namespace {

// A distribution that puts about `strength` outside the weakest state, sometimes all or nothing.
std::vector<double> RandomDraw(int size, bool first_is_strongest, double strength, Random& random) {
  std::vector<double> draw(size);
  for (double& mass : draw) mass = random.Below(8) == 0 ? 0 : strength * random.Uniform();
  const double stronger = std::accumulate(draw.begin() + 1, draw.end(), 0.0);
  draw[0] = stronger > 0 && random.Below(12) == 0 ? 0 : 1;
  const double total = stronger + draw[0];
  for (double& mass : draw) mass /= total;
  if (first_is_strongest) std::reverse(draw.begin(), draw.end());
  return draw;
}

// Roots, some of them linked, and two noisy nodes. The first has all the roots as parents, and the
// second some roots and sometimes the first.
Model RandomNoisyModel(uint64_t seed) {
  Random random(seed);
  Model model;
  const int child_size = seed % 3 == 0 ? 3 : 2;
  for (double rows = child_size; rows <= 1024; rows *= model.domains.back()) {
    const int root = model.variable_count();
    model.domains.push_back(random.Below(12) == 0 ? 1 : random.Below(8) == 0 ? 3 : 2);
    Factor& table = model.factors.emplace_back(Factor{{root}});
    if (root > 0 && random.Below(4) == 0) table.scope = {random.Below(root), root};
    while (table.log_values.size() < TableSize(table.scope, model.domains)) {
      for (const double mass : RandomDraw(model.domains.back(), false, 2, random))
        table.log_values.push_back(std::log(mass));
    }
  }
  for (const int size : {child_size, 2}) {
    const bool first = model.noisy_nodes.empty(), flipped = random.Below(2) == 0;
    const double strength = std::array{1e-9, 0.1, 1.0, 5.0}[random.Below(4)];
    NoisyMax node{model.variable_count(),
                  {},
                  {},
                  RandomDraw(size, flipped, seed % 2 * strength / 9, random),
                  flipped};
    for (int parent = 0; parent < node.child; ++parent) {
      if (!first && random.Below(seed % 4 == 0 ? 2 : 20) == 0) continue;
      node.parents.push_back(parent);
      std::vector<double>& causes = node.causes.emplace_back();
      for (int state = 0; state < model.domains[parent]; ++state) {
        const bool quiet = state == 0 && random.Below(8) != 0;
        for (const double mass : RandomDraw(size, flipped, quiet ? 0 : strength, random))
          causes.push_back(mass);
      }
    }
    model.domains.push_back(size);
    model.noisy_nodes.push_back(std::move(node));
  }
  return model;
}

Evidence RandomFindings(const Model& model, uint64_t seed) {
  Random random(seed);
  Evidence evidence;
  if (random.Below(3) == 0) evidence.push_back({0, 0});
  for (const NoisyMax& node : model.noisy_nodes) {
    if (random.Below(4) != 0)
      evidence.push_back({node.child, random.Below(model.domains[node.child])});
  }
  return evidence;
}

// Independent causes, and a child that is the last variable.
Model WideNoisyOr(const std::vector<double>& priors, const std::vector<double>& strengths) {
  const int count = static_cast<int>(priors.size());
  Model model{{std::vector(count + 1, 2)}};
  NoisyMax& node = model.noisy_nodes.emplace_back(NoisyMax{.child = count, .leak = {0.999, 0.001}});
  for (int parent = 0; parent < count; ++parent) {
    model.factors.push_back({{parent}, {std::log1p(-priors[parent]), std::log(priors[parent])}});
    node.parents.push_back(parent);
    node.causes.push_back({1, 0, 1 - strengths[parent], strengths[parent]});
  }
  return model;
}

TEST(NoisyNodes, ExpandToTheirDefinition) {
  for (uint64_t seed = 0; seed < 12; ++seed) {
    const Model model = RandomNoisyModel(seed);
    const Factor table = Expand(model.noisy_nodes[1], model.domains);
    const Factor truth = SpelledOut(model).factors.back();
    EXPECT_EQ(table.scope, truth.scope);
    EXPECT_TRUE(std::equal(table.log_values.begin(), table.log_values.end(),
                           truth.log_values.begin(), truth.log_values.end(), Close));
    EXPECT_GT(model.Bytes(), model.FactorGraph::Bytes());
  }
}

TEST(NoisyNodes, AreBoundedByAGraphWithOneAssignmentForEachOfTheirs) {
  for (uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = RandomNoisyModel(seed);
    const std::vector<Solution> all = AllSolutions(SpelledOut(model), {});
    const Solution& pinned = all[all.size() * 2 / 3];
    const NoisyBound bound(model, {.levels = 2, .exact_at = {pinned.assignment}});
    for (size_t i = all.size() * 2 / 3 % 97; i < all.size(); i += 97) {
      Evidence evidence;
      for (const int state : all[i].assignment)
        evidence.push_back({static_cast<int>(evidence.size()), state});
      const Truth extensions = Enumerate(bound.graph, evidence);
      EXPECT_EQ(extensions.log_z, extensions.log_mpe);
      EXPECT_GE(extensions.log_mpe, all[i].log_value - Slack(all[i].log_value));
      EXPECT_TRUE(&all[i] != &pinned || Close(extensions.log_mpe, pinned.log_value));
    }
  }
}

TEST(NoisyNodes, AgreeWithEnumerationInEveryTask) {
  for (uint64_t seed = 0; seed < 18; ++seed) {
    SCOPED_TRACE(seed);
    const Model users = RandomNoisyModel(seed);
    const auto model = Compiled(users, seed % 5 != 0);
    ASSERT_TRUE(model->has_helpers());
    CheckEveryTask(model, {.evidence = RandomFindings(users, seed)}, seed);
    CheckEveryTask(
        model,
        {.evidence = RandomFindings(users, ~seed), .likelihoods = RandomLikelihoods(users, seed)},
        ~seed);
  }
}

TEST(NoisyNodes, AndLikelihoodsFeedExpectedUtilities) {
  int answered = 0;
  for (uint64_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    Model diagram = RandomNoisyModel(seed);
    const int child = diagram.noisy_nodes[1].child;
    diagram.factors.erase(diagram.factors.begin() + 2);
    diagram.decisions = {{2}};
    diagram.utilities = {{"outcome", {child}, {30, -70}}, {"price", {2}, {0, -0.5, -1}}};
    diagram.utilities[1].values.resize(diagram.domains[2]);
    const auto model = Compiled(diagram);
    EXPECT_THAT(Solver::Create(model, {Task::kMeu, {{diagram.noisy_nodes[0].child, 0}}}),
                IsRefusedWith("is downstream of decision 2"));
    const Query query{.task = Task::kMeu, .likelihoods = RandomLikelihoods(diagram, seed)};
    if (const auto solver = Solver::Create(model, query); !solver.ok()) {
      EXPECT_THAT(solver, IsRefusedWith("decision 2, which is still to be made"));
      continue;
    }
    answered += CheckedSolve(model, query).outcome == Outcome::kSolved;
    EXPECT_EQ(CheckedSolve(model, {Task::kMeu}).outcome, Outcome::kSolved);
  }
  EXPECT_GT(answered, 6);
}

TEST(NoisyNodes, OfFortyParentsMatchTheirClosedForms) {
  std::vector<double> priors(40), strengths(40, 0.02);
  double off = 0.999;
  for (int i = 0; i < 40; ++i) off *= 1 - (priors[i] = 0.49 - 0.002 * i) * strengths[i];
  const Model users = WideNoisyOr(priors, strengths);
  const auto model = Compiled(users);
  const auto solve = [&](Task task) {
    Answer last = Follow(model, {task, {{40, 1}}}, [](const Answer&) {});
    EXPECT_EQ(last.outcome, Outcome::kSolved);
    return last;
  };
  EXPECT_NEAR(solve(Task::kPr).log_lower, std::log1p(-off), 1e-9);
  const Marginals marginals = solve(Task::kMar).marginals;
  EXPECT_EQ(marginals.variables.size(), 41);
  EXPECT_NEAR(marginals.estimate[0], 0.51 * (1 - off / (1 - 0.49 * 0.02)) / (1 - off), 1e-9);
  // Equal causes come on in the order of their priors.
  Assignment states(41);
  states[40] = 1;
  double best = kLogZero;
  for (int i = 0; i < 40; ++i) {
    states[i] = 1;
    best = std::max(best, users.LogWeight(states));
  }
  const Answer mpe = solve(Task::kMpe);
  EXPECT_NEAR(mpe.log_lower, best, 1e-9);
  EXPECT_EQ(mpe.assignment.size(), 41);
  for (const Algorithm algorithm :
       {Algorithm::kBe, Algorithm::kAobb, Algorithm::kMbe, Algorithm::kFglp}) {
    const Answer last =
        Follow(model, {.evidence = {{40, 1}}, .settings = {algorithm}}, [&](const Answer& answer) {
          EXPECT_LE(answer.log_lower, best + 1e-9);
          EXPECT_GE(answer.log_upper, best - 1e-9);
        });
    EXPECT_TRUE(Finished(last) || algorithm == Algorithm::kMbe || algorithm == Algorithm::kFglp);
  }

  for (const Settings& settings : {Settings{}, Settings{Algorithm::kAobb, 2}}) {
    const BucketErrorReport report =
        model->BucketErrors({{}, {{40, 1}}, {}, {}, settings}, Stop()).value();
    EXPECT_GE(report.heuristic.log_upper, best - 1e-9);
    for (const BucketErrorSummary& bucket : report.buckets) EXPECT_LE(bucket.variable, 40);
  }
  EXPECT_EQ(model->Describe(Stop()).variables, 41);
}

}  // namespace
}  // namespace bracket::test
