#include "client/cli/batch/results.h"

#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/answer_text.h"
#include "client/cli/batch/csv.h"
#include "client/cli/text.h"
#include "server/json.h"

namespace bracket::cli {
namespace {

// A spreadsheet has no infinity, and would read -inf as a formula.
void AppendNumberCell(double number, std::string& csv) {
  csv += ',';
  if (std::isfinite(number)) server::AppendJsonNumber(number, csv);
}

}  // namespace

void AppendResultText(const v1::Update& update, std::string& text) {
  absl::StrAppend(&text, "row ", update.row());
  if (!update.case_id().empty()) absl::StrAppend(&text, " (", Printable(update.case_id()), ")");
  absl::StrAppend(&text, ": ", SummaryText(update), "\n", ChoicesText(update, "  "));
  for (const v1::Marginal& marginal : update.marginals()) {
    absl::StrAppend(&text, "  ", marginal.variable(), ":");
    for (int state = 0; state < marginal.estimate_size(); ++state) {
      absl::StrAppend(&text, "  ", StateName(marginal, state), " ", marginal.estimate(state));
      if (update.outcome() == v1::OUTCOME_SOLVED) continue;
      absl::StrAppend(&text, " [", marginal.lower(state), ", ", marginal.upper(state), "]");
    }
    text += '\n';
  }
}

ResultTable::ResultTable(const Model& names, Shape shape)
    : shape_(std::move(shape)), header_("row") {
  if (shape_.id) AppendCsvText(*shape_.id, header_ += ',');
  header_ += ",outcome,error,log_lower,log_upper";
  if (shape_.task != v1::TASK_MPE) header_ += ",log_estimate";
  if (shape_.costs) header_ += ",cost,cost_bound";
  for (const int variable : shape_.variables) {
    if (shape_.task == v1::TASK_MPE) AddColumn(names.VariableName(variable));
    for (int state = 0; shape_.task == v1::TASK_MAR && state < names.domains[variable]; ++state) {
      AddColumn(names.VariableName(variable) + "=" + names.StateName(variable, state));
    }
  }
  header_ += '\n';
}

void ResultTable::AddColumn(const std::string& name) {
  AppendCsvText(name, header_ += ',');
  ++answer_columns_;
}

void ResultTable::AppendRow(const v1::Update& update, std::string& csv) const {
  absl::StrAppend(&csv, update.row());
  if (shape_.id) AppendCsvText(update.case_id(), csv += ',');
  absl::StrAppend(&csv, ",",
                  update.outcome() == v1::OUTCOME_SOLVED ? "solved" : Spelling(update.outcome()));
  AppendCsvText(update.error(), csv += ',');
  AppendNumberCell(update.log_lower(), csv);
  AppendNumberCell(update.log_upper(), csv);
  if (shape_.task != v1::TASK_MPE) {
    AppendNumberCell(update.has_log_estimate() ? update.log_estimate() : NAN, csv);
  }
  if (shape_.costs) absl::StrAppend(&csv, ",", update.cost(), ",", update.cost_bound());
  if (update.assignment().empty() && update.marginals().empty()) csv.append(answer_columns_, ',');
  for (int i = 0; i < update.assignment_size(); ++i) {
    if (update.choices().empty()) {
      absl::StrAppend(&csv, ",", update.assignment(i));
    } else {
      AppendCsvText(update.choices(i).state(), csv += ',');
    }
  }
  for (const v1::Marginal& marginal : update.marginals()) {
    for (const double probability : marginal.estimate()) AppendNumberCell(probability, csv);
  }
  csv += '\n';
}

}  // namespace bracket::cli
