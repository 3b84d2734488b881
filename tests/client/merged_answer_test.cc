#include "client/merged_answer.h"

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>

namespace bracket::test {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;

// Merges the update with these fields, and returns it as it is shown.
v1::Update Shown(remote::MergedAnswer& answer, const std::string& fields,
                 v1::Outcome outcome = v1::OUTCOME_RUNNING) {
  v1::Update update;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(fields, &update));
  update.set_outcome(outcome);
  answer.Merge(update);
  return update;
}

TEST(MergedAnswer, KeepsTheBestAssignmentWithItsValueAndCost) {
  remote::MergedAnswer answer;
  Shown(answer, R"(task: TASK_MPE log_lower: -9 log_upper: -4 cost: "9" cost_bound: "4" nodes: 5
                   assignment: [1, 0] choices { state: "old" })");
  // The replica dies with the assignment of this bound, so the bound is not shown.
  const v1::Update brief = Shown(
      answer, R"(task: TASK_MPE log_lower: -7 log_upper: -5 cost: "7" cost_bound: "5" nodes: 8)");
  EXPECT_EQ(brief.log_lower(), -9);
  EXPECT_EQ(brief.cost(), "9");
  EXPECT_EQ(brief.log_upper(), -5);

  answer.Restart(2);
  const v1::Update worse = Shown(
      answer, R"(task: TASK_MPE log_lower: -12 log_upper: -1 cost: "12" cost_bound: "1" nodes: 1
      elapsed_seconds: 0.5 assignment: [0, 0] choices { state: "new" })",
      v1::OUTCOME_STOPPED);
  EXPECT_EQ(worse.log_lower(), -9);
  EXPECT_EQ(worse.log_upper(), -5);
  EXPECT_EQ(worse.cost(), "9");
  EXPECT_EQ(worse.cost_bound(), "5");
  EXPECT_THAT(worse.assignment(), ElementsAre(1, 0));
  EXPECT_EQ(worse.choices(0).state(), "old");
  EXPECT_EQ(worse.elapsed_seconds(), 2.5);
  EXPECT_EQ(worse.nodes(), 9);

  const v1::Update better = Shown(
      answer,
      R"(task: TASK_MPE log_lower: -8 log_upper: -6 cost: "8" cost_bound: "6" assignment: [1, 1])");
  EXPECT_EQ(better.cost(), "8");
  EXPECT_EQ(better.cost_bound(), "6");
  EXPECT_THAT(answer.Stopped().assignment(), ElementsAre(1, 1));
}

TEST(MergedAnswer, IntersectsMarginalsAndKeepsEstimatesInside) {
  remote::MergedAnswer answer;
  Shown(answer, R"(task: TASK_MAR log_lower: 1 log_upper: 3 log_estimate: 2
      marginals { estimate: [0.5, 0.25, 0.25] lower: [0.5, 0, 0] upper: [0.6, 0.5, 0.5] })");
  Shown(answer, "task: TASK_MAR log_lower: 1.5 log_upper: 3");
  answer.Restart(1);
  const v1::Update next =
      Shown(answer, R"(task: TASK_MAR log_lower: 0 log_upper: 2.5 log_estimate: 1
      marginals { estimate: [0.2, 0.4, 0.4] lower: [0, 0.1, 0.1] upper: [0.55, 1, 1] })");
  EXPECT_EQ(next.log_lower(), 1.5);
  EXPECT_EQ(next.log_upper(), 2.5);
  EXPECT_EQ(next.log_estimate(), 1.5);
  EXPECT_THAT(next.marginals(0).lower(), ElementsAre(0.5, 0.1, 0.1));
  EXPECT_THAT(next.marginals(0).upper(), ElementsAre(0.55, 0.5, 0.5));
  EXPECT_THAT(next.marginals(0).estimate(), ElementsAre(0.5, DoubleEq(0.25), DoubleEq(0.25)));
}

TEST(MergedAnswer, KeepsTheBetterDecisionsAndTheBetterList) {
  remote::MergedAnswer meu;
  Shown(meu, "task: TASK_MEU utility_lower: 3 utility_upper: 9 assignment: 1");
  const v1::Update decided =
      Shown(meu, "task: TASK_MEU utility_lower: -2 utility_upper: 7 assignment: 0");
  EXPECT_EQ(decided.utility_lower(), 3);
  EXPECT_EQ(decided.utility_upper(), 7);
  EXPECT_THAT(decided.assignment(), ElementsAre(1));

  remote::MergedAnswer top;
  const std::string first =
      "task: TASK_MPE log_lower: -1 assignment: 0 solutions { log_value: -1 } ";
  Shown(top, first + "solutions { log_value: -2 } proved_rank_count: 1");
  const v1::Update listed = Shown(top, first + "solutions { log_value: -3 } proved_rank_count: 0");
  EXPECT_EQ(listed.solutions(1).log_value(), -2);
  EXPECT_EQ(listed.proved_rank_count(), 1);
}

}  // namespace
}  // namespace bracket::test
