// The methods of `auto` one at a time, since on a model small enough to enumerate the schedule goes
// straight to the exact one.

#include <gtest/gtest.h>

#include <mutex>

#include "lib/generate/generate.h"
#include "lib/solve/sum/bounder.h"
#include "lib/solve/sum/slices.h"
#include "lib/solve/sum/smaller_sums.h"
#include "tests/lib/support/checked_solve.h"
#include "tests/lib/support/random_model.h"
#include "tests/lib/support/sum_checks.h"

namespace bracket {
namespace {

// A query of all marginals whose every update is checked against the truth.
class CheckedJob {
 public:
  CheckedJob(const FactorGraph& graph, test::Truth truth, uint64_t seed)
      : truth_(std::move(truth)),
        model_(test::Compiled(graph, false)),
        query_{.task = Task::kMar, .settings = {.confidence = 0.8, .seed = seed}},
        board_(model_->graph(), query_) {
    board_.Open(unheeded_, [this] { Check(); });
  }

  const Job& job() const { return job_; }
  Answer answer() const { return board_.Read(true); }
  int updates() const { return updates_; }
  bool ended() const { return unheeded_.Requested(); }
  std::shared_ptr<const Formulation> Form(double flat) const {
    return Formulation::Make(job_, {test::AllVariables(model_->graph()), false, {flat}});
  }

 private:
  void Check() {
    const std::lock_guard lock(mutex_);
    ++updates_;
    const Answer now = answer();
    EXPECT_LE(now.log_lower, truth_.log_z + test::Slack(truth_.log_z)) << now.method;
    EXPECT_GE(now.log_upper, truth_.log_z - test::Slack(truth_.log_z)) << now.method;
    if (truth_.log_z == kLogZero) return;
    size_t at = 0;
    for (const std::vector<double>& marginal : truth_.marginals) {
      for (const double probability : marginal) {
        EXPECT_LE(now.marginals.lower[at], probability + 1e-9) << now.method;
        EXPECT_GE(now.marginals.upper[at++], probability - 1e-9) << now.method;
      }
    }
  }

  const test::Truth truth_;
  const std::shared_ptr<const CompiledModel> model_;
  const Query query_;
  Board board_;
  test::Ample ample_;
  Stop unheeded_;
  const Job job_{*model_, query_, board_, ample_.resources};
  std::mutex mutex_;
  int updates_ = 0;
};

TEST(SumSlices, EachSliceTightensTrueBounds) {
  int updates = 0;
  for (uint64_t seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    const FactorGraph model = test::RandomModel(seed);
    const CheckedJob checked(model, test::Enumerate(model), seed);
    const Resources& resources = checked.job().resources;
    const auto form = checked.Form(0);
    const FactorGraph graph = WithUnariesFolded(form->graph());
    const Order order = MeasureOrder(graph, test::AllVariables(graph));
    ProductTree tree = *TreeOfOrder(graph, order.variables, resources.stop);
    SliceAndForecast(graph, tree, 6, resources.stop, 4);
    const auto program = SumProgram::Make(graph, tree, SumPasses::kRecomputed, resources.stop);
    EXPECT_TRUE(SumSlices(*form, graph, *program, order, 0, resources));
    EXPECT_TRUE(checked.ended());
    updates += checked.updates();
  }
  EXPECT_GT(updates, 1500);
}

TEST(SmallerSums, FindMarginalsOneAtATimeWhereAllTogetherAreCostly) {
  for (uint64_t seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    // Each pair of roots has a child, so the roots form a clique only while children are wanted.
    constexpr int kRoots = 5;
    Random random(seed);
    FactorGraph model{std::vector<int>(kRoots, 2)};
    for (int b = 1; b < kRoots; ++b) {
      for (int a = 0; a < b; ++a) {
        Factor& child = model.factors.emplace_back(Factor{{a, b, model.variable_count()}});
        model.domains.push_back(2);
        for (int row = 0; row < 4; ++row) {
          const double chance = random.Uniform();
          const double miss = seed % 2 == 0 ? 0 : 1e-6 * random.Uniform();
          child.log_values.insert(child.log_values.end(),
                                  {std::log(chance), std::log(1 - chance + miss)});
        }
      }
    }
    const CheckedJob checked(model, test::Enumerate(model), seed);
    const std::vector<int> wanted = test::AllVariables(model);
    SmallerSums sums(checked.job(), wanted, *ExactSum::Formulate(checked.job(), wanted));
    EXPECT_TRUE(sums.useful());
    while (sums.useful()) sums.Round(0.1);
    const Marginals marginals = checked.answer().marginals;
    for (size_t i = 0; i < marginals.lower.size(); ++i) {
      EXPECT_LE(marginals.upper[i] - marginals.lower[i], seed % 2 == 0 ? 1e-9 : 1e-4);
    }
  }
}

TEST(Bounder, EveryMethodKeepsTrueBounds) {
  int open = 0;
  for (uint64_t seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    const FactorGraph model = test::RandomModel(seed);
    const CheckedJob checked(model, test::Enumerate(model), seed);
    const auto form = checked.Form(seed % 3 == 0 ? 0.5 : 0);
    Bounder bounder(checked.job(), form);
    for (const double seconds : {1e-7, 2e-5}) {
      bounder.BuildTables(test::AllVariables(form->graph()), seconds);
      bounder.Search(seconds);
      bounder.Propagate(seconds);
      bounder.BoundByMode(20 * seconds);
      bounder.BoundLocally(seconds);
      bounder.RaiseMeanField(20 * seconds);
      bounder.Sample(seconds);
    }
    open += !checked.ended();
  }
  EXPECT_GT(open, 20);
}

TEST(Bounder, TheSamplingIntervalCoversTheTruthOverAllItsSamplers) {
  constexpr int kSeeds = 60;
  const FactorGraph model = Generate({.family = Family::kIsing, .rows = 3, .columns = 4})->graph;
  const test::Truth truth = test::Enumerate(model);
  int covered = 0, narrower = 0;
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    const CheckedJob checked(model, truth, seed);
    Bounder bounder(checked.job(), checked.Form(0));
    bounder.BuildTables(test::AllVariables(model), 1e-7);
    for (int round = 0; round < 3; ++round) bounder.Sample(5e-4);
    const Answer answer = checked.answer();
    ASSERT_TRUE(answer.sampling.has_value());
    EXPECT_EQ(answer.sampling->confidence, 0.8);
    covered +=
        answer.sampling->log_lower <= truth.log_z && truth.log_z <= answer.sampling->log_upper;
    narrower += answer.sampling->log_lower > answer.log_lower;
  }
  EXPECT_GE(covered, 0.8 * kSeeds);
  EXPECT_GT(narrower, 0);
}

}  // namespace
}  // namespace bracket
