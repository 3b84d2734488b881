#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/io/cost_writing.h"
#include "lib/io/log_decimal.h"
#include "lib/io/status_macros.h"
#include "lib/io/uai.h"

namespace bracket {
namespace {

using EntryWriter = void (*)(double log_value, std::string& text);

std::string UaiLayout(const FactorGraph& graph, EntryWriter append_entry) {
  const bool has_constant = graph.log_constant != 0;
  std::string text =
      absl::StrCat("MARKOV\n", graph.variable_count(), "\n", absl::StrJoin(graph.domains, " "),
                   "\n", graph.factors.size() + has_constant, "\n");
  for (const Factor& factor : graph.factors) {
    absl::StrAppend(&text, factor.scope.size());
    for (const int variable : factor.scope) absl::StrAppend(&text, " ", variable);
    text += '\n';
  }
  if (has_constant) text += "0\n";
  const auto append_table = [&](std::span<const double> log_values, int row_length) {
    absl::StrAppend(&text, "\n", log_values.size(), "\n");
    for (size_t i = 0; i < log_values.size(); ++i) {
      append_entry(log_values[i], text);
      text += (i + 1) % row_length == 0 ? '\n' : ' ';
    }
  };
  for (const Factor& factor : graph.factors) {
    append_table(factor.log_values, factor.scope.empty() ? 1 : graph.domains[factor.scope.back()]);
  }
  if (has_constant) append_table({&graph.log_constant, 1}, 1);
  return text;
}

// The notes on what a file of weights alone leaves out, if that changes no answer.
absl::StatusOr<std::vector<std::string>> NotesOnWeightsAlone(const Model& model,
                                                             const std::string& format) {
  BRACKET_RETURN_IF_ERROR(RefuseInfluenceDiagram(model, format));
  std::vector<std::string> notes;
  if (model.costs) {
    if (model.costs->BoundMatters(model)) {
      return absl::InvalidArgumentError(absl::StrCat(
          format, " cannot hold the cost bound of ", model.costs->Text(model.costs->bound),
          ", which sums of allowed costs may reach; CFN can"));
    }
    notes.push_back(absl::StrCat("each cost c is written as the weight exp(",
                                 model.costs->maximised ? "c" : "-c",
                                 "), to a double's precision"));
  }
  if (model.named()) notes.push_back(NamesDroppedNote(format));
  return notes;
}

absl::Status RefuseBeyondDouble(std::span<const double> log_values, const Model& model,
                                const Scope& scope) {
  const double lowest = std::log(std::numeric_limits<double>::denorm_min());
  const double highest = std::log(std::numeric_limits<double>::max());
  for (const double log_value : log_values) {
    if (log_value == kLogZero || (log_value >= lowest && log_value <= highest)) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("UAI cannot hold the weight exp(", log_value, ") of ", TableName(model, scope),
                     ", which is beyond a double's range; LG and CFN can"));
  }
  return {};
}

}  // namespace

std::string WriteUai(const FactorGraph& graph) { return UaiLayout(graph, AppendDecimalOfLog); }

absl::StatusOr<Parsed<std::string>> WritePortableUai(const Model& model) {
  BRACKET_ASSIGN_OR_RETURN(std::vector<std::string> notes, NotesOnWeightsAlone(model, "UAI"));
  BRACKET_RETURN_IF_ERROR(RefuseBeyondDouble({&model.log_constant, 1}, model, {}));
  for (const Factor& factor : model.factors) {
    BRACKET_RETURN_IF_ERROR(RefuseBeyondDouble(factor.log_values, model, factor.scope));
  }
  return Parsed<std::string>{WriteUai(model), std::move(notes)};
}

absl::StatusOr<Parsed<std::string>> WriteLg(const Model& model) {
  BRACKET_ASSIGN_OR_RETURN(std::vector<std::string> notes, NotesOnWeightsAlone(model, "LG"));
  return Parsed<std::string>{UaiLayout(model, AppendLog), std::move(notes)};
}

}  // namespace bracket
