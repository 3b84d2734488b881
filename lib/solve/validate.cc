#include "lib/solve/validate.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/solve/algorithms.h"
#include "lib/solve/meu/diagram.h"

namespace bracket {
namespace {

constexpr int kMostThreads = 1024;
constexpr int kDeepestLookahead = 32;

template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

absl::Status CheckVariables(const char* field, const std::vector<int>& variables,
                            const Model& model) {
  const int count = model.variable_count();
  std::vector<bool> seen(variables.empty() ? 0 : count);
  for (const int variable : variables) {
    if (variable < 0 || variable >= count) {
      return Invalid(field, ": there is no variable ", variable, " among the model's ", count);
    }
    if (seen[variable])
      return Invalid(field, ": variable ", model.Label(variable), " is listed twice");
    seen[variable] = true;
  }
  return absl::OkStatus();
}

absl::Status CheckEvidence(const Model& model, Evidence& evidence) {
  std::sort(evidence.begin(), evidence.end());
  evidence.erase(std::unique(evidence.begin(), evidence.end()), evidence.end());
  for (size_t i = 0; i < evidence.size(); ++i) {
    const auto [variable, state] = evidence[i];
    if (variable < 0 || variable >= model.variable_count()) {
      return Invalid("evidence: there is no variable ", variable, " among the model's ",
                     model.variable_count());
    }
    if (state < 0 || state >= model.domains[variable]) {
      return Invalid("evidence: variable ", variable, " has no state ", state, " among its ",
                     model.domains[variable]);
    }
    if (i > 0 && evidence[i - 1].variable == variable) {
      return Invalid("evidence: variable ", model.Label(variable), " is observed in both state ",
                     model.StateName(variable, evidence[i - 1].state), " and state ",
                     model.StateName(variable, state));
    }
  }
  return absl::OkStatus();
}

absl::Status CheckLikelihoods(const Model& model, const std::vector<Likelihood>& likelihoods) {
  for (const auto& [variable, weights] : likelihoods) {
    if (variable < 0 || variable >= model.variable_count()) {
      return Invalid("likelihoods: there is no variable ", variable, " among the model's ",
                     model.variable_count());
    }
    if (weights.size() != model.domains[variable]) {
      return Invalid("likelihoods: variable ", model.Label(variable), " has ",
                     model.domains[variable], " states, and needs a weight for each, not ",
                     weights.size());
    }
    for (int state = 0; state < weights.size(); ++state) {
      if (std::isfinite(weights[state]) && weights[state] >= 0) continue;
      return Invalid("likelihoods: the weight of variable ", model.Label(variable), " in state ",
                     model.StateName(variable, state), " is ", weights[state],
                     ", and must be finite and 0 or more");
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

std::string TasksOf(const AlgorithmEntry& entry) {
  std::vector<std::string> tasks;
  if (entry.mpe != nullptr) tasks.emplace_back("mpe");
  if (entry.sum != nullptr) tasks.emplace_back("pr and mar");
  if (entry.mmap != nullptr) tasks.emplace_back("mmap");
  return absl::StrJoin(tasks, ", ");
}

absl::Status CheckFit(const Query& query) {
  const Task task = query.task;
  const Settings& settings = query.settings;
  const AlgorithmEntry& entry = EntryOf(settings.algorithm);
  const char* task_name = std::array{"mpe", "pr", "mar", "mmap", "meu"}[static_cast<int>(task)];
  if (entry.RunnerFor(query) == nullptr) {
    return Invalid("algorithm ", entry.name, " does not apply to ", task_name, "; it answers ",
                   TasksOf(entry));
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
    const bool mixed = task == Task::kMmap || task == Task::kMeu;
    if (use.set && mixed && (use.bit & (kIboundBit | kMboundBit | kOrderBit)) == 0) {
      return Invalid(use.field, " does not apply to ", task_name);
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

absl::Status CheckTop(const Model& model, const Query& query) {
  if (!query.top) return absl::OkStatus();
  const int top = *query.top;
  if (query.task != Task::kMpe) return Invalid("top applies only to mpe");
  if (query.settings.algorithm != Algorithm::kAuto)
    return Invalid("top applies only to algorithm auto");
  if (top < 1 || top > kLargestTop)
    return Invalid("top is ", top, ", and must be from 1 to ", kLargestTop);
  if (top > 1 && int64_t{top} * model.variable_count() > kMostListedStates) {
    return Invalid("top is ", top, ", and times the model's ", model.variable_count(),
                   " variables it must be at most ", kMostListedStates);
  }
  return absl::OkStatus();
}

// The evidence, the variables and the order are each valid by themselves.
absl::Status CheckMaximised(const Model& model, const Query& query) {
  if (query.variables.empty()) return Invalid("variables: mmap needs at least one to maximise");
  std::vector<bool> maximised(model.domains.size());
  std::vector<bool> observed(model.domains.size());
  for (const int variable : query.variables) maximised[variable] = true;
  for (const Observation& seen : query.evidence) {
    observed[seen.variable] = true;
    if (!maximised[seen.variable]) continue;
    return Invalid("variables: variable ", model.Label(seen.variable),
                   " is observed, and so cannot be maximised");
  }
  std::optional<int> first;
  for (const int variable : query.settings.order) {
    if (maximised[variable] && !first) first = variable;
    if (maximised[variable] || observed[variable] || !first) continue;
    return Invalid("order: mmap eliminates the maximised variables last, but ", model.Label(*first),
                   " comes before the summed variable ", model.Label(variable));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Validate(const Model& model, Query& query) {
  const std::vector<int>& order = query.settings.order;
  absl::Status status = CheckEvidence(model, query.evidence);
  status.Update(CheckLikelihoods(model, query.likelihoods));
  status.Update(CheckRanges(query.limits, query.settings));
  status.Update(CheckFit(query));
  status.Update(CheckTop(model, query));
  status.Update(CheckVariables("variables", query.variables, model));
  status.Update(CheckVariables("order", order, model));
  if (!query.variables.empty() && query.task != Task::kMar && query.task != Task::kMmap) {
    status.Update(Invalid("variables applies only to mar and mmap"));
  }
  if (query.limits.width > 0 && query.task != Task::kMar) {
    status.Update(Invalid("width applies only to mar"));
  }
  if (!order.empty() && order.size() != model.domains.size()) {
    status.Update(Invalid("order lists ", order.size(), " variables, and must list all ",
                          model.variable_count()));
  }
  if (status.ok()) status = CheckDecisions(model, query);
  if (status.ok() && query.task == Task::kMmap) status = CheckMaximised(model, query);
  return status;
}

}  // namespace bracket
