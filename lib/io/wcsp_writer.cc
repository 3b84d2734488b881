#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "lib/io/cost_writing.h"
#include "lib/io/status_macros.h"
#include "lib/io/wcsp.h"

namespace bracket {
namespace {

absl::Status CheckFitsWcsp(const Model& model) {
  BRACKET_RETURN_IF_ERROR(RefuseInfluenceDiagram(model, "WCSP"));
  const auto refuse = [](const std::string& what) {
    return absl::InvalidArgumentError(absl::StrCat("WCSP cannot hold ", what, "; CFN can"));
  };
  if (!model.costs) return refuse("probabilities, but only whole costs");
  const Costs& costs = *model.costs;
  if (costs.maximised) return refuse("a total that is maximised");
  if (costs.decimals > 0) return refuse(absl::StrCat("costs with ", costs.decimals, " decimals"));
  if (costs.bound < 0) return refuse("a negative bound");
  if (costs.constant < 0) return refuse("a negative constant term");
  for (size_t i = 0; i < costs.tables.size(); ++i) {
    if (*std::min_element(costs.tables[i].begin(), costs.tables[i].end()) >= 0) continue;
    return refuse("the negative costs of " + TableName(model, model.factors[i].scope));
  }
  return {};
}

}  // namespace

absl::StatusOr<Parsed<std::string>> WriteWcsp(const Model& model) {
  BRACKET_RETURN_IF_ERROR(CheckFitsWcsp(model));
  const Costs& costs = *model.costs;
  const auto finite = [&](int64_t cost) { return cost == Costs::kForbidden ? costs.bound : cost; };
  int largest_domain = 0;
  for (const int domain : model.domains) largest_domain = std::max(largest_domain, domain);

  std::string text = absl::StrCat("model ", model.variable_count(), " ", largest_domain, " ",
                                  costs.tables.size() + (costs.constant != 0), " ", costs.bound,
                                  "\n", absl::StrJoin(model.domains, " "), "\n");
  for (size_t i = 0; i < costs.tables.size(); ++i) {
    const Scope& scope = model.factors[i].scope;
    const std::vector<int64_t>& table = costs.tables[i];
    const DefaultCost usual(table);
    absl::StrAppend(&text, scope.size(), " ");
    for (const int variable : scope) absl::StrAppend(&text, variable, " ");
    absl::StrAppend(&text, finite(usual.cost), " ", usual.exceptions, "\n");
    for (size_t entry = 0; entry < table.size(); ++entry) {
      if (table[entry] == usual.cost) continue;
      AppendTuple(entry, scope, model.domains, ' ', text);
      absl::StrAppend(&text, finite(table[entry]), "\n");
    }
  }
  if (costs.constant != 0) absl::StrAppend(&text, "0 ", costs.constant, " 0\n");

  Parsed<std::string> file{std::move(text)};
  if (model.named()) file.warnings.push_back(NamesDroppedNote("WCSP"));
  return file;
}

}  // namespace bracket
