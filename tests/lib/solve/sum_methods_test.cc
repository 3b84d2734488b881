// The methods of `auto` one at a time, since on a model small enough to enumerate the schedule goes
// straight to the exact one.

#include <gtest/gtest.h>

#include <mutex>

#include "lib/generate/generate.h"
#include "lib/solve/sum/bounder.h"
#include "lib/solve/sum/slices.h"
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
