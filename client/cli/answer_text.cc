#include "client/cli/answer_text.h"

#include <cmath>
#include <numbers>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/cli/text.h"

namespace bracket::cli {
namespace {

constexpr size_t kLineWidth = 80;

std::string LogText(double log_value) { return absl::StrFormat("%.6f", log_value); }

// The exponential of `log_value`, which may be far beyond a double's range.
std::string PlainText(double log_value) {
  if (std::isinf(log_value) || std::abs(log_value) < 700) {
    return absl::StrFormat("%.6g", std::exp(log_value));
  }
  const double log10 = log_value / std::numbers::ln10;
  const double exponent = std::floor(log10 + 2.2e-7);  // so that the digits never round up to 10
  return absl::StrFormat("%.6ge%+.0f", std::pow(10, log10 - exponent), exponent);
}

const char* Ending(const v1::Update& update) {
  if (update.outcome() == v1::OUTCOME_SOLVED) return "Solved in";
  switch (update.stop_reason()) {
    case v1::STOP_REASON_TIME:
      return "Stopped at the time limit, after";
    case v1::STOP_REASON_GAP:
      return "Stopped within the gap, after";
    case v1::STOP_REASON_MEMORY:
      return "Stopped at the memory limit, after";
    case v1::STOP_REASON_FINISHED:
      return "Finished with an approximation in";
    default:
      return "Stopped on request, after";
  }
}

Rows ValueRows(const v1::Update& update) {
  const bool mpe = update.task() == v1::TASK_MPE;
  Rows rows = {{"", "natural log", "value"}};
  const auto add = [&](const std::string& label, double log_value) {
    rows.push_back({label, LogText(log_value), PlainText(log_value)});
  };
  if (update.outcome() == v1::OUTCOME_SOLVED) {
    add(mpe ? "MPE" : "Z", mpe ? update.log_lower() : update.log_estimate());
    return rows;
  }
  add(mpe ? "MPE at least" : "Z at least", update.log_lower());
  add(mpe ? "MPE at most" : "Z at most", update.log_upper());
  rows.push_back({"gap", LogText(update.log_upper() - update.log_lower())});
  if (update.has_log_estimate()) add("Z estimate", update.log_estimate());
  if (update.has_sampling()) {
    const std::string odds = absl::StrFormat(" (%g%%)", 100 * update.sampling().confidence());
    add("Z likely above" + odds, update.sampling().log_lower());
    add("Z likely below" + odds, update.sampling().log_upper());
  }
  return rows;
}

std::string WorkText(const v1::Update& update) {
  std::vector<std::string> facts;
  if (!update.method().empty()) facts.push_back(update.method());
  if (update.has_width_used()) facts.push_back(absl::StrCat("width ", update.width_used()));
  if (update.nodes() > 0) facts.push_back(CountText(update.nodes()) + " nodes");
  if (update.has_sampling())
    facts.push_back(CountText(update.sampling().sample_count()) + " samples");
  if (update.has_converged())
    facts.emplace_back(update.converged() ? "converged" : "not converged");
  return absl::StrJoin(facts, ", ");
}

std::string AssignmentText(const v1::Update& update) {
  if (update.assignment().empty()) return "No assignment of positive weight is known.\n";
  std::string text = "variable=state:\n";
  size_t line_start = text.size();
  for (int variable = 0; variable < update.assignment_size(); ++variable) {
    const std::string item = absl::StrCat(variable, "=", update.assignment(variable));
    if (text.size() - line_start + item.size() > kLineWidth) {
      text.back() = '\n';
      line_start = text.size();
    }
    absl::StrAppend(&text, item, " ");
  }
  text.back() = '\n';
  return text;
}

std::string MarginalsText(const v1::Update& update) {
  const bool exact = update.outcome() == v1::OUTCOME_SOLVED;
  Rows rows = {{"variable", "state", exact ? "probability" : "estimate"}};
  if (!exact) rows[0].insert(rows[0].end(), {"at least", "at most"});
  const auto text = [](double probability) { return absl::StrFormat("%.6g", probability); };
  for (const v1::Marginal& marginal : update.marginals()) {
    for (int state = 0; state < marginal.estimate_size(); ++state) {
      rows.push_back({state == 0 ? marginal.variable() : "", std::to_string(state),
                      text(marginal.estimate(state))});
      if (exact) continue;
      rows.back().push_back(text(marginal.lower(state)));
      rows.back().push_back(text(marginal.upper(state)));
    }
  }
  return TableText(rows);
}

}  // namespace

std::string ProgressText(const v1::Update& update) {
  return absl::StrFormat("%5.1f s  [%s, %s]  gap %.3g  %s", update.elapsed_seconds(),
                         LogText(update.log_lower()), LogText(update.log_upper()),
                         update.log_upper() - update.log_lower(), WorkText(update));
}

std::string AnswerText(const v1::Update& update) {
  if (update.outcome() == v1::OUTCOME_IMPOSSIBLE) {
    return "Impossible: every assignment that agrees with the evidence has weight 0.\n";
  }
  const std::string work = WorkText(update);
  std::string text =
      absl::StrFormat("%s %.3f s%s\n\n%s", Ending(update), update.elapsed_seconds(),
                      work.empty() ? "" : " (" + work + ")", TableText(ValueRows(update)));
  if (update.task() == v1::TASK_MPE) absl::StrAppend(&text, "\n", AssignmentText(update));
  if (update.task() == v1::TASK_MAR) absl::StrAppend(&text, "\n", MarginalsText(update));
  return text;
}

std::string UaiResultText(const v1::Update& update) {
  if (update.task() == v1::TASK_PR) {
    return absl::StrFormat("PR\n%.15g\n", update.log_estimate() / std::numbers::ln10);
  }
  if (update.task() == v1::TASK_MPE) {
    if (std::isinf(update.log_lower())) return "MPE\n";
    return absl::StrCat("MPE\n", update.assignment_size(), " ",
                        absl::StrJoin(update.assignment(), " "), "\n");
  }
  if (update.outcome() == v1::OUTCOME_IMPOSSIBLE) return "MAR\n";
  std::string text = absl::StrCat("MAR\n", update.marginals_size());
  for (const v1::Marginal& marginal : update.marginals()) {
    absl::StrAppend(&text, " ", marginal.estimate_size());
    for (const double p : marginal.estimate()) absl::StrAppendFormat(&text, " %.15g", p);
  }
  return text + "\n";
}

}  // namespace bracket::cli
