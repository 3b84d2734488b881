#include <gmock/gmock.h>

#include <numeric>

#include "lib/generate/generate.h"
#include "tests/lib/support/checked_solve.h"
#include "tests/lib/support/enumeration.h"
#include "tests/lib/support/random_model.h"
#include "tests/lib/support/tiny_model.h"

namespace bracket::test {
namespace {

using enum Algorithm;

// Each way to run the algorithms that take an i-bound.
std::vector<Query> BoundedQueries() {
  std::vector<Query> queries = {{.settings = {kMbe}}, {.settings = {kAnytimeMbe}}};
  for (const Task task : {Task::kPr, Task::kMar}) {
    for (const Settings& settings : {
             Settings{kMbe},
             Settings{kAnytimeMbe},
             Settings{.algorithm = kWmb, .iterations = 4},
             Settings{.algorithm = kMc, .cluster_operator = ClusterOperator::kMax},
             Settings{.algorithm = kMc, .cluster_operator = ClusterOperator::kMin},
             Settings{.algorithm = kMc, .cluster_operator = ClusterOperator::kMean},
             Settings{.algorithm = kIjgp, .iterations = 4},
             Settings{.algorithm = kWmbIs, .iterations = 2, .samples = 40},
         }) {
      queries.push_back({.task = task, .settings = settings});
    }
  }
  return queries;
}

std::shared_ptr<const CompiledModel> SpinGlass(int rows, double coupling = 1) {
  return Compiled(
      Generate({.family = Family::kIsing, .rows = rows, .coupling = coupling, .wrap = true})
          ->graph);
}

absl::StatusOr<Answer> Solve(const std::shared_ptr<const CompiledModel>& model,
                             const Query& query) {
  return (*Solver::Create(model, query))->Run(Stop());
}

TEST(LectureTest, SplitBucketsAgreeWithEnumeration) {
  int open = 0;
  for (int seed = 0; seed < 48; ++seed) {
    const auto model = Compiled(RandomModel(seed));
    int index = 0;
    for (Query query : BoundedQueries()) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", query " << index++);
      if (seed % 5 < 2) query.evidence = RandomEvidence(model->graph(), seed);
      query.settings.ibound = 1 + seed % 3;
      if (seed % 7 == 0) query.settings.mbound = 1 + seed % 2;
      query.settings.partitioning = seed / 8 % 2 ? Partitioning::kContent : Partitioning::kScope;
      const Answer answer = CheckedSolve(model, query);
      EXPECT_TRUE(answer.width_used.has_value());
      open += !Finished(answer);
      if (!Finished(answer)) {
        EXPECT_EQ(answer.stop_reason, StopReason::kFinished);
      }
    }
  }
  EXPECT_GT(open, 400);
}

TEST(LectureTest, WholeBucketsAreExact) {
  for (int seed = 0; seed < 24; ++seed) {
    const auto model = Compiled(RandomModel(seed));
    for (Query query : BoundedQueries()) {
      if (query.settings.algorithm == kIjgp) continue;
      query.evidence = RandomEvidence(model->graph(), seed);
      query.settings.ibound = 1000;
      query.limits.gap = seed % 2 == 0 || query.settings.algorithm == kAnytimeMbe ? 0 : 0.1;
      EXPECT_TRUE(Finished(CheckedSolve(model, query))) << seed;
    }
  }
}

TEST(LectureTest, IbpAgreesWithEnumeration) {
  for (int seed = 0; seed < 48; ++seed) {
    const auto model = Compiled(RandomModel(seed));
    const Answer answer = CheckedSolve(
        model, {.task = Task::kMar,
                .evidence = RandomEvidence(model->graph(), seed),
                .settings = {.algorithm = kIbp, .iterations = 8, .damping = seed % 3 * 0.3}});
    EXPECT_NE(answer.outcome, Outcome::kSolved);
  }
}

TEST(LectureTest, EstimatesGiveNoBounds) {
  const auto model = SpinGlass(3, 0.2);
  const Truth truth = Enumerate(model->graph());
  for (const Settings& settings :
       {Settings{kIbp}, Settings{.algorithm = kIjgp, .ibound = 3},
        Settings{.algorithm = kMc, .ibound = 3, .cluster_operator = ClusterOperator::kMean}}) {
    const Answer answer = CheckedSolve(model, {.task = Task::kMar, .settings = settings});
    EXPECT_EQ(answer.log_lower, kLogZero);
    EXPECT_EQ(answer.log_upper, kInfinity);
    EXPECT_THAT(answer.marginals.lower, testing::Each(0));
    EXPECT_THAT(answer.marginals.upper, testing::Each(1));
    EXPECT_NEAR(answer.log_estimate, truth.log_z, 0.5);
    EXPECT_NEAR(answer.marginals.estimate[0], truth.marginals[0][0], 0.1);
  }
}

TEST(LectureTest, PropagationSaysWhetherItConverged) {
  const auto model = SpinGlass(3, 0.2);
  for (const Algorithm algorithm : {kIbp, kIjgp}) {
    Query query{.task = Task::kPr, .settings = {algorithm}};
    EXPECT_EQ(CheckedSolve(model, query).converged, true);
    query.settings.iterations = 1;
    EXPECT_EQ(CheckedSolve(model, query).converged, false);
  }
}

TEST(LectureTest, MbeBoundsBeliefsOnBothSides) {
  const Answer answer = CheckedSolve(
      SpinGlass(3, 0.05), {.task = Task::kMar, .settings = {.algorithm = kMbe, .ibound = 4}});
  EXPECT_EQ(answer.width_used, 4);
  EXPECT_LT(answer.log_upper - answer.log_lower, 1);
  for (size_t i = 0; i < answer.marginals.lower.size(); ++i) {
    EXPECT_LT(answer.marginals.upper[i] - answer.marginals.lower[i], 0.5);
  }
}

TEST(LectureTest, AWideFactorGetsItsOwnMiniBucket) {
  const auto model = Compiled(TinyModel({2, 2, 2}, {{{0, 1, 2}, {1, 2, 3, 4, 5, 6, 7, 8}}}));
  for (Query query : BoundedQueries()) {
    query.settings.ibound = 1;
    EXPECT_EQ(CheckedSolve(model, query).width_used, 3);
  }
}

TEST(LectureTest, AnytimeMbeEndsAtItsGapItsCapOrItsMemory) {
  const auto model = SpinGlass(12);
  Query query{.limits = {.gap = 40}, .settings = {kAnytimeMbe}};
  const Answer by_gap = *Solve(model, query);
  EXPECT_EQ(by_gap.stop_reason, StopReason::kGap);
  EXPECT_LE(by_gap.log_upper - by_gap.log_lower, 40);

  query.limits = {.memory_bytes = 200000};
  EXPECT_EQ(Solve(model, query)->stop_reason, StopReason::kMemory);
  query.settings.ibound = 4;
  EXPECT_EQ(Solve(model, query)->stop_reason, StopReason::kFinished);
  EXPECT_EQ(Solve(model, query)->width_used, 4);
}

TEST(LectureTest, SamplingReportsItsIntervalApartFromTheBounds) {
  const auto model = SpinGlass(3);
  const Answer answer = CheckedSolve(
      model, {.task = Task::kPr,
              .settings = {.algorithm = kWmbIs, .ibound = 3, .samples = 5000, .confidence = 0.99}});
  const double log_z = Enumerate(model->graph()).log_z;
  ASSERT_TRUE(answer.sampling.has_value());
  EXPECT_EQ(answer.sampling->samples, 5000);
  EXPECT_EQ(answer.sampling->confidence, 0.99);
  EXPECT_THAT(log_z, testing::AllOf(testing::Gt(answer.sampling->log_lower),
                                    testing::Lt(answer.sampling->log_upper)));
  EXPECT_GT(answer.sampling->log_lower, answer.log_lower);
  EXPECT_LT(answer.sampling->log_upper, answer.log_upper);
}

TEST(LectureTest, AnAbsurdIboundIsRefusedWithTheBytes) {
  for (const int rows : {18, 40}) {
    const auto model = SpinGlass(rows);
    for (Query query : BoundedQueries()) {
      if (query.settings.algorithm == kAnytimeMbe) continue;
      query.settings.ibound = 2000000000;
      query.settings.partitioning = Partitioning::kContent;
      query.settings.order.resize(model->graph().domains.size());
      std::iota(query.settings.order.begin(), query.settings.order.end(), 0);
      const absl::Status status = Solve(model, query).status();
      EXPECT_TRUE(absl::IsResourceExhausted(status)) << status;
      EXPECT_THAT(std::string(status.message()), testing::HasSubstr("bytes"));
    }
  }
}

}  // namespace
}  // namespace bracket::test
