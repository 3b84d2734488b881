#include "lib/io/cost_writing.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace bracket {

absl::Status RefuseInfluenceDiagram(const Model& model, const std::string& format) {
  if (model.decisions.empty() && model.utilities.empty()) return {};
  return absl::InvalidArgumentError(
      format + " cannot hold the decisions and utilities of an influence diagram; XMLBIF can");
}

std::string NamesDroppedNote(const std::string& format) {
  return format + " has no names: variables and states are numbered in the model's order";
}

std::string TableName(const Model& model, const Scope& scope) {
  if (scope.empty()) return "the constant term";
  return "the table over " + absl::StrJoin(scope, ", ", [&](std::string* text, int variable) {
           *text += model.Label(variable);
         });
}

DefaultCost::DefaultCost(std::span<const int64_t> table) {
  // Boyer and Moore's majority vote.
  int64_t lead = 0;
  for (const int64_t entry : table) {
    if (lead == 0) cost = entry;
    lead += entry == cost ? 1 : -1;
  }
  exceptions = std::ssize(table) - std::count(table.begin(), table.end(), cost);
}

void AppendTuple(int64_t entry, const Scope& scope, std::span<const int> domains, char separator,
                 std::string& text) {
  auto stride = static_cast<int64_t>(TableSize(scope, domains));
  for (const int variable : scope) {
    stride /= domains[variable];
    absl::StrAppend(&text, entry / stride % domains[variable]);
    text += separator;
  }
}

}  // namespace bracket
