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
constexpr int kBarWidth = 24;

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

std::string UtilityText(double utility) { return absl::StrFormat("%.10g", utility); }

Rows UtilityRows(const v1::Update& update) {
  if (update.outcome() == v1::OUTCOME_SOLVED)
    return {{"expected utility", UtilityText(update.utility_lower())}};
  return {{"expected utility at least", UtilityText(update.utility_lower())},
          {"expected utility at most", UtilityText(update.utility_upper())}};
}

bool HasCosts(const v1::Update& update) { return update.has_cost() || update.has_cost_bound(); }

Rows CostRows(const v1::Update& update) {
  if (update.outcome() == v1::OUTCOME_SOLVED) return {{"optimal cost", update.cost()}};
  Rows rows;
  if (update.has_cost()) rows.push_back({"best cost found", update.cost()});
  if (update.has_cost_bound()) rows.push_back({"no cost beats", update.cost_bound()});
  return rows;
}

std::string QuantityName(v1::Task task) {
  return task == v1::TASK_MPE ? "MPE" : task == v1::TASK_MMAP ? "MMAP" : "Z";
}

double SolvedLog(const v1::Update& update) {
  return update.has_log_estimate() ? update.log_estimate() : update.log_lower();
}

std::string BoundsText(const v1::Update& update) {
  if (HasCosts(update)) {
    return absl::StrCat("cost ", update.has_cost() ? update.cost() : "unknown", "  bound ",
                        update.has_cost_bound() ? update.cost_bound() : "unknown");
  }
  const bool meu = update.task() == v1::TASK_MEU;
  const double lower = meu ? update.utility_lower() : update.log_lower();
  const double upper = meu ? update.utility_upper() : update.log_upper();
  const auto text = meu ? UtilityText : LogText;
  return absl::StrFormat("[%s, %s]  gap %.3g", text(lower), text(upper), upper - lower);
}

Rows ValueRows(const v1::Update& update) {
  if (update.task() == v1::TASK_MEU) return UtilityRows(update);
  if (HasCosts(update)) return CostRows(update);
  const std::string name = QuantityName(update.task());
  Rows rows = {{"", "natural log", "value"}};
  const auto add = [&](const std::string& label, double log_value) {
    rows.push_back({label, LogText(log_value), PlainText(log_value)});
  };
  if (update.outcome() == v1::OUTCOME_SOLVED) {
    add(name, SolvedLog(update));
    return rows;
  }
  add(name + " at least", update.log_lower());
  add(name + " at most", update.log_upper());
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
  if (update.has_proved_rank_count())
    facts.push_back(absl::StrCat("ranks proved: ", update.proved_rank_count()));
  if (update.has_width_used()) facts.push_back(absl::StrCat("width ", update.width_used()));
  if (update.nodes() > 0) facts.push_back(CountText(update.nodes()) + " nodes");
  if (update.has_sampling())
    facts.push_back(CountText(update.sampling().sample_count()) + " samples");
  if (update.has_converged())
    facts.emplace_back(update.converged() ? "converged" : "not converged");
  return absl::StrJoin(facts, ", ");
}

std::string AssignmentText(const v1::Update& update, bool terminal) {
  if (update.task() == v1::TASK_MEU && update.assignment().empty()) {
    return std::isinf(update.utility_lower()) ? "The evidence is not yet known to be possible.\n"
                                              : "The model has no decision.\n";
  }
  if (update.assignment().empty()) return "No assignment of positive weight is known.\n";
  if (!terminal || update.choices().empty()) return "variable=state:\n" + ChoicesText(update, "");
  Rows rows = {{"variable", "state"}};
  for (const v1::Choice& choice : update.choices())
    rows.push_back({choice.variable(), choice.state()});
  return TableText(rows);
}

std::string SolutionsText(const v1::Update& update) {
  const bool costs = HasCosts(update);
  Rows rows = {
      {"rank", "natural log", costs ? "cost" : "value", "proved", "differs from rank 1 in"}};
  for (int rank = 0; rank < update.solutions_size(); ++rank) {
    const v1::Solution& solution = update.solutions(rank);
    std::vector<std::string> items;
    for (const v1::Observation& difference : solution.differences()) {
      items.push_back(absl::StrCat(difference.variable(), "=", difference.state()));
    }
    for (int i = 0; solution.differences().empty() && i < solution.assignment_size(); ++i) {
      if (solution.assignment(i) != update.solutions(0).assignment(i))
        items.push_back(absl::StrCat(i, "=", solution.assignment(i)));
    }
    rows.push_back({absl::StrCat(rank + 1), LogText(solution.log_value()),
                    costs ? solution.cost() : PlainText(solution.log_value()),
                    rank < update.proved_rank_count() ? "yes" : "no"});
    if (rank > 0) rows.back().push_back(absl::StrJoin(items, " "));
  }
  return TableText(rows);
}

std::string MarginalsText(const v1::Update& update, bool terminal) {
  const bool exact = update.outcome() == v1::OUTCOME_SOLVED;
  Rows rows = {{"variable", "state", exact ? "probability" : "estimate"}};
  if (!exact) rows[0].insert(rows[0].end(), {"at least", "at most"});
  const auto text = [](double probability) { return absl::StrFormat("%.6g", probability); };
  for (const v1::Marginal& marginal : update.marginals()) {
    for (int state = 0; state < marginal.estimate_size(); ++state) {
      rows.push_back({state == 0 ? marginal.variable() : "", StateName(marginal, state),
                      text(marginal.estimate(state))});
      const double lower = exact ? marginal.estimate(state) : marginal.lower(state);
      const double upper = exact ? lower : marginal.upper(state);
      if (!exact) rows.back().insert(rows.back().end(), {text(lower), text(upper)});
      if (terminal) rows.back().push_back(BarText(lower, upper, kBarWidth));
    }
  }
  return TableText(rows);
}

}  // namespace

std::string ProgressText(const v1::Update& update) {
  return absl::StrFormat("%5.1f s  %s  %s", update.elapsed_seconds(), BoundsText(update),
                         WorkText(update));
}

std::string SummaryText(const v1::Update& update) {
  if (update.outcome() == v1::OUTCOME_FAILED) return "failed: " + Printable(update.error());
  if (update.outcome() == v1::OUTCOME_IMPOSSIBLE) return "impossible evidence";
  if (update.outcome() != v1::OUTCOME_SOLVED) {
    return absl::StrCat("stopped (", Spelling(update.stop_reason()), ")  ", BoundsText(update));
  }
  if (update.task() == v1::TASK_MEU)
    return "solved  utility " + UtilityText(update.utility_lower());
  if (update.has_cost()) return "solved  cost " + update.cost();
  return absl::StrCat("solved  ", QuantityName(update.task()), " ", PlainText(SolvedLog(update)),
                      "  log ", LogText(SolvedLog(update)));
}

std::string ChoicesText(const v1::Update& update, const std::string& indent) {
  std::string text;
  size_t line_start = 0;
  for (int i = 0; i < update.assignment_size(); ++i) {
    const std::string item =
        update.choices().empty()
            ? absl::StrCat(i, "=", update.assignment(i))
            : absl::StrCat(update.choices(i).variable(), "=", update.choices(i).state());
    if (i == 0 || text.size() - line_start + item.size() > kLineWidth) {
      if (i > 0) text.back() = '\n';
      line_start = text.size();
      text += indent;
    }
    absl::StrAppend(&text, item, " ");
  }
  if (!text.empty()) text.back() = '\n';
  return text;
}

std::string StateName(const v1::Marginal& marginal, int state) {
  return marginal.states().empty() ? std::to_string(state) : marginal.states(state);
}

std::string AnswerText(const v1::Update& update, bool terminal) {
  if (update.outcome() == v1::OUTCOME_IMPOSSIBLE) {
    return "Impossible: every assignment that agrees with the evidence has weight 0.\n";
  }
  const std::string work = WorkText(update);
  std::string text =
      absl::StrFormat("%s %.3f s%s\n\n%s", Ending(update), update.elapsed_seconds(),
                      work.empty() ? "" : " (" + work + ")", TableText(ValueRows(update)));
  if (!update.has_log_estimate()) absl::StrAppend(&text, "\n", AssignmentText(update, terminal));
  if (!update.solutions().empty()) absl::StrAppend(&text, "\n", SolutionsText(update));
  if (update.task() == v1::TASK_MAR) absl::StrAppend(&text, "\n", MarginalsText(update, terminal));
  return text;
}

}  // namespace bracket::cli
