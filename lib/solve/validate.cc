#include "lib/solve/validate.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "lib/solve/algorithms.h"

namespace bracket {
namespace {

constexpr int kMostThreads = 1024;
constexpr int kDeepestLookahead = 32;

template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

absl::Status CheckVariables(const char* field, const std::vector<int>& variables, int count) {
  std::vector<bool> seen(variables.empty() ? 0 : count);
  for (const int variable : variables) {
    if (variable < 0 || variable >= count) {
      return Invalid(field, ": there is no variable ", variable, " among the model's ", count);
    }
    if (seen[variable]) return Invalid(field, ": variable ", variable, " is listed twice");
    seen[variable] = true;
  }
  return absl::OkStatus();
}

absl::Status CheckEvidence(const FactorGraph& graph, Evidence& evidence) {
  std::sort(evidence.begin(), evidence.end());
  evidence.erase(std::unique(evidence.begin(), evidence.end()), evidence.end());
  for (size_t i = 0; i < evidence.size(); ++i) {
    const auto [variable, state] = evidence[i];
    if (variable < 0 || variable >= graph.variable_count()) {
      return Invalid("evidence: there is no variable ", variable, " among the model's ",
                     graph.variable_count());
    }
    if (state < 0 || state >= graph.domains[variable]) {
      return Invalid("evidence: variable ", variable, " has no state ", state, " among its ",
                     graph.domains[variable]);
    }
    if (i > 0 && evidence[i - 1].variable == variable) {
      return Invalid("evidence: variable ", variable, " is observed in both state ",
                     evidence[i - 1].state, " and state ", state);
    }
  }
  return absl::OkStatus();
}

// Each test is written so that NaN fails it.
absl::Status CheckRanges(const Limits& limits, const Settings& settings) {
  absl::Status status;
  const auto check = [&](const char* field, auto value, auto holds, const std::string& rule) {
    const std::optional optional = value;
    if (optional && !holds(*optional)) {
      status.Update(Invalid(field, " is ", *optional, ", and must be ", rule));
    }
  };
  const auto positive = [](auto value) { return value > 0; };
  const auto not_negative = [](auto value) { return value >= 0; };
  check("time", limits.seconds, not_negative, "0 or more");
  check("gap", limits.gap, not_negative, "0 or more");
  check(
      "width", limits.width, [](double value) { return value >= 0 && value <= 1; }, "from 0 to 1");
  check(
      "threads", limits.threads, [](int value) { return value >= 1 && value <= kMostThreads; },
      absl::StrCat("from 1 to ", kMostThreads));
  check("memory", limits.memory_bytes, positive, "1 or more");
  check("ibound", settings.ibound, positive, "1 or more");
  check("mbound", settings.mbound, positive, "1 or more");
  check(
      "lookahead", settings.lookahead,
      [](int value) { return value >= 0 && value <= kDeepestLookahead; },
      absl::StrCat("from 0 to ", kDeepestLookahead));
  check("epsilon", settings.epsilon, not_negative, "0 or more");
  check("iterations", settings.iterations, positive, "1 or more");
  check(
      "damping", settings.damping, [](double value) { return value >= 0 && value < 1; },
      "at least 0 and below 1");
  check("samples", settings.samples, positive, "1 or more");
  check(
      "confidence", settings.confidence, [](double value) { return value > 0 && value < 1; },
      "between 0 and 1");
  return status;
}

absl::Status CheckFit(Task task, const Settings& settings) {
  const AlgorithmEntry& entry = EntryOf(settings.algorithm);
  const char* task_name = std::array{"mpe", "pr", "mar"}[static_cast<int>(task)];
  if (entry.RunnerFor(task) == nullptr) {
    return Invalid("algorithm ", entry.name, " does not apply to ", task_name, "; it answers ",
                   entry.mpe != nullptr ? "mpe" : "pr and mar");
  }
  struct Use {
    const char* field;
    SettingBit bit;
    bool set;
  };
  for (const Use& use : {
           Use{"ibound", kIboundBit, settings.ibound.has_value()},
           Use{"mbound", kMboundBit, settings.mbound.has_value()},
           Use{"partitioning", kPartitioningBit, settings.partitioning.has_value()},
           Use{"order", kOrderBit, !settings.order.empty()},
           Use{"lookahead", kLookaheadBit, settings.lookahead.has_value()},
           Use{"epsilon", kLookaheadBit, settings.epsilon.has_value()},
           Use{"full_lookahead", kLookaheadBit, settings.full_lookahead},
           Use{"cost_shifting", kCostShiftingBit, settings.cost_shifting.has_value()},
           Use{"iterations", kIterationsBit, settings.iterations.has_value()},
           Use{"damping", kDampingBit, settings.damping.has_value()},
           Use{"cluster_operator", kClusterOperatorBit, settings.cluster_operator.has_value()},
           Use{"samples", kSamplesBit, settings.samples.has_value()},
           Use{"confidence", kConfidenceBit, settings.confidence.has_value()},
       }) {
    if (use.set && (entry.settings & use.bit) == 0) {
      return Invalid(use.field, " does not apply to algorithm ", entry.name);
    }
  }
  if (settings.confidence && task == Task::kMpe) return Invalid("confidence does not apply to mpe");
  if (settings.full_lookahead && !settings.lookahead) {
    return Invalid("full_lookahead needs a depth, given as lookahead");
  }
  if (settings.algorithm == Algorithm::kMbeMm && settings.cost_shifting == CostShifting::kNone) {
    return Invalid("cost_shifting none does not apply to algorithm mbe-mm; that is algorithm mbe");
  }
  const bool iterates = settings.cost_shifting == CostShifting::kFglp ||
                        settings.cost_shifting == CostShifting::kJglp;
  if (settings.iterations && (entry.settings & kCostShiftingBit) != 0 && !iterates) {
    return Invalid("iterations applies to algorithm ", entry.name,
                   " only with cost_shifting fglp or jglp");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Validate(const FactorGraph& graph, Query& query) {
  const std::vector<int>& order = query.settings.order;
  absl::Status status = CheckEvidence(graph, query.evidence);
  status.Update(CheckRanges(query.limits, query.settings));
  status.Update(CheckFit(query.task, query.settings));
  status.Update(CheckVariables("variables", query.variables, graph.variable_count()));
  status.Update(CheckVariables("order", order, graph.variable_count()));
  if (!query.variables.empty() && query.task != Task::kMar) {
    status.Update(Invalid("variables applies only to mar"));
  }
  if (query.limits.width > 0 && query.task != Task::kMar) {
    status.Update(Invalid("width applies only to mar"));
  }
  if (!order.empty() && order.size() != graph.domains.size()) {
    status.Update(Invalid("order lists ", order.size(), " variables, and must list all ",
                          graph.variable_count()));
  }
  return status;
}

}  // namespace bracket
