#include "lib/solve/validate.h"

#include <gmock/gmock.h>

#include <cmath>

namespace bracket {
namespace {

using enum Algorithm;
const double kNan = std::nan("");

absl::Status Check(Query query) { return Validate(Model{{{2, 3, 2}}}, query); }

void ExpectRefused(const Query& query, const std::string& text) {
  const absl::Status status = Check(query);
  EXPECT_TRUE(absl::IsInvalidArgument(status)) << text;
  EXPECT_THAT(std::string(status.message()), testing::StartsWith(text));
}

Query Sum(const Settings& settings) { return {.task = Task::kPr, .settings = settings}; }
Query Mpe(const Settings& settings) { return {.settings = settings}; }

TEST(ValidateTest, RefusesNegativeAndNanNumbers) {
  for (const double bad : {-1.0, -kInfinity, kNan}) {
    ExpectRefused({.limits = {.seconds = bad}}, "time is");
    ExpectRefused({.limits = {.gap = bad}}, "gap is");
    ExpectRefused({.task = Task::kMar, .limits = {.width = bad}}, "width is");
    ExpectRefused(Mpe({.algorithm = kAobb, .epsilon = bad}), "epsilon is");
    ExpectRefused(Sum({.algorithm = kIbp, .damping = bad}), "damping is");
    ExpectRefused(Sum({.confidence = bad}), "confidence is");
  }
  for (const int bad : {-1, 0}) {
    ExpectRefused({.limits = {.threads = bad}}, "threads is");
    ExpectRefused({.limits = {.memory_bytes = bad}}, "memory is");
    ExpectRefused(Mpe({.algorithm = kMbe, .ibound = bad}), "ibound is");
    ExpectRefused(Mpe({.algorithm = kMbe, .mbound = bad}), "mbound is");
    ExpectRefused(Sum({.algorithm = kIbp, .iterations = bad}), "iterations is");
    ExpectRefused(Sum({.algorithm = kWmbIs, .samples = bad}), "samples is");
  }
  ExpectRefused(Mpe({.algorithm = kAobb, .lookahead = -1}), "lookahead is -1, and must be from 0");
}

TEST(ValidateTest, DrawsEachRangeWhereItsMessageSays) {
  EXPECT_TRUE(Check({.limits = {.seconds = 0, .threads = 1024, .memory_bytes = 1}}).ok());
  EXPECT_TRUE(Check({.limits = {.seconds = kInfinity, .gap = kInfinity}}).ok());
  EXPECT_TRUE(Check(Mpe({.algorithm = kAobb, .ibound = 1, .lookahead = 32, .epsilon = 0})).ok());
  EXPECT_TRUE(Check(Sum({.algorithm = kIbp, .iterations = 1, .damping = 0})).ok());
  ExpectRefused({.limits = {.threads = 1025}}, "threads is 1025");
  ExpectRefused(Mpe({.algorithm = kAobb, .lookahead = 33}), "lookahead is 33");
  ExpectRefused(Sum({.algorithm = kIbp, .damping = 1}), "damping is 1");
  ExpectRefused(Sum({.confidence = 0}), "confidence is 0");
  ExpectRefused(Sum({.confidence = 1}), "confidence is 1");
}

TEST(ValidateTest, ChecksAndTidiesEvidence) {
  ExpectRefused({.evidence = {{-1, 0}}}, "evidence: there is no variable -1");
  ExpectRefused({.evidence = {{3, 0}}}, "evidence: there is no variable 3");
  ExpectRefused({.evidence = {{1, -1}}}, "evidence: variable 1 has no state -1");
  ExpectRefused({.evidence = {{1, 3}}}, "evidence: variable 1 has no state 3");
  ExpectRefused({.evidence = {{1, 2}, {0, 0}, {1, 0}}}, "evidence: variable 1 is observed in both");
  Query query{.evidence = {{1, 2}, {0, 1}, {1, 2}}};
  EXPECT_TRUE(Validate(Model{{{2, 3}}}, query).ok());
  EXPECT_EQ(query.evidence, (Evidence{{0, 1}, {1, 2}}));
}

TEST(ValidateTest, ChecksListsOfVariables) {
  ExpectRefused({.task = Task::kMar, .variables = {-1}}, "variables: there is no variable -1");
  ExpectRefused({.task = Task::kMar, .variables = {3}}, "variables: there is no variable 3");
  ExpectRefused({.task = Task::kMar, .variables = {1, 1}}, "variables: variable 1 is listed twice");
  ExpectRefused({.task = Task::kPr, .variables = {1}}, "variables applies only to mar");
  ExpectRefused(Mpe({.algorithm = kBe, .order = {0, 1, -1}}), "order: there is no variable -1");
  ExpectRefused(Mpe({.algorithm = kBe, .order = {0, 1, 1}}), "order: variable 1 is listed twice");
  ExpectRefused(Mpe({.algorithm = kBe, .order = {0, 1}}), "order lists 2 variables");
  EXPECT_TRUE(Check({.task = Task::kMar, .variables = {2, 0}}).ok());
  EXPECT_TRUE(Check(Mpe({.algorithm = kBe, .order = {2, 0, 1}})).ok());
}

TEST(ValidateTest, RefusesAnAlgorithmForAnotherTask) {
  ExpectRefused(Mpe({kIbp}), "algorithm ibp does not apply to mpe; it answers pr and mar");
  ExpectRefused(Sum({kAobb}), "algorithm aobb does not apply to pr; it answers mpe");
  ExpectRefused({.task = Task::kMar, .settings = {kFglp}}, "algorithm fglp does not apply to mar");
}

TEST(ValidateTest, RefusesSettingsThatDoNotApply) {
  const std::vector<std::pair<std::string, Settings>> cases = {
      {"ibound", {.ibound = 2}},
      {"mbound", {.mbound = 2}},
      {"partitioning", {.partitioning = Partitioning::kScope}},
      {"order", {.order = {0, 1, 2}}},
      {"lookahead", {.lookahead = 1}},
      {"epsilon", {.epsilon = 0}},
      {"full_lookahead", {.full_lookahead = true}},
      {"cost_shifting", {.cost_shifting = CostShifting::kFglp}},
      {"iterations", {.iterations = 1}},
      {"damping", {.damping = 0}},
      {"cluster_operator", {.cluster_operator = ClusterOperator::kMax}},
      {"samples", {.samples = 1}},
  };
  for (const auto& [field, settings] : cases) {
    ExpectRefused(Sum(settings), field + " does not apply to algorithm auto");
  }
  ExpectRefused(Sum({.algorithm = kWmb, .confidence = 0.9}), "confidence does not apply to algo");
  ExpectRefused(Mpe({.confidence = 0.9}), "confidence does not apply to mpe");
}

TEST(ValidateTest, RefusesSettingsThatContradictEachOther) {
  ExpectRefused(Mpe({.algorithm = kAobb, .full_lookahead = true}), "full_lookahead needs a depth");
  ExpectRefused(Mpe({.algorithm = kMbeMm, .cost_shifting = CostShifting::kNone}),
                "cost_shifting none does not apply");
  ExpectRefused(Mpe({.algorithm = kAobb, .iterations = 3}), "iterations applies to algorithm aobb");
  EXPECT_TRUE(
      Check(Mpe({.algorithm = kAobb, .cost_shifting = CostShifting::kJglp, .iterations = 3})).ok());
}

}  // namespace
}  // namespace bracket
