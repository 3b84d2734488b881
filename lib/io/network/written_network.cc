#include "lib/io/network/written_network.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "lib/io/network/builder.h"
#include "lib/io/network/rows.h"
#include "lib/io/source.h"
#include "lib/io/status_macros.h"

namespace bracket {
namespace {

absl::Status NotANetwork(const std::string& cause) {
  return absl::InvalidArgumentError(
      "the format holds only Bayesian networks, and this is a Markov network: " + cause);
}

void MoveToEndOfScope(int variable, std::span<const int> domains, Factor& factor) {
  const auto place = std::find(factor.scope.begin(), factor.scope.end(), variable);
  const auto stride = static_cast<size_t>(TableSize({place + 1, factor.scope.end()}, domains));
  if (stride > 1) factor.log_values = MadeFastest(factor.log_values, domains[variable], stride);
  std::rotate(place, place + 1, factor.scope.end());
}

absl::Status DropConstants(Model& network) {
  double log_constant = network.log_constant;
  for (const Factor& factor : network.factors) {
    if (factor.scope.empty()) log_constant += factor.log_values[0];
  }
  if (log_constant != 0) return NotANetwork("it has a constant factor other than 1");
  std::erase_if(network.factors, [](const Factor& factor) { return factor.scope.empty(); });
  network.log_constant = 0;
  return absl::OkStatus();
}

// A variable that is in only one table must be that table's child. Taking both away, again and
// again, finds every child if the tables form a network.
absl::Status PutChildrenLast(Model& network) {
  const std::vector<std::vector<int>> tables_of = FactorsByVariable(network);
  std::vector<bool> settled(network.variable_count());
  for (const Decision& decision : network.decisions) settled[decision.variable] = true;
  std::vector<size_t> tables_left(network.variable_count());
  std::vector<int> leaves;
  for (int variable = 0; variable < network.variable_count(); ++variable) {
    tables_left[variable] = tables_of[variable].size();
    if (tables_left[variable] <= 1 && !settled[variable]) leaves.push_back(variable);
  }
  std::vector<bool> taken(network.factors.size());
  for (size_t next = 0; next < leaves.size(); ++next) {
    const int child = leaves[next];
    const auto index = std::find_if(tables_of[child].begin(), tables_of[child].end(),
                                    [&](int table) { return !taken[table]; });
    if (index == tables_of[child].end())
      return NotANetwork("variable " + network.Label(child) + " has no table of its own");
    Factor& table = network.factors[*index];
    MoveToEndOfScope(child, network.domains, table);
    if (const std::optional<std::string> fault = RowSumFault(network, table))
      return NotANetwork("for variable " + network.Label(child) + ", " + *fault);
    taken[*index] = true;
    settled[child] = true;
    for (const int variable : table.scope) {
      if (--tables_left[variable] == 1 && !settled[variable]) leaves.push_back(variable);
    }
  }
  const auto left = std::find(taken.begin(), taken.end(), false);
  if (left == taken.end()) return absl::OkStatus();
  return NotANetwork("variable " +
                     network.Label(network.factors[left - taken.begin()].scope.back()) +
                     " is in a table that is no variable's own");
}

// Readers take only what passes this.
absl::Status CheckReadable(const Model& network) {
  for (const std::string_view name : AllNames(network)) {
    if (const char* fault = NameFault(name))
      return absl::InvalidArgumentError(absl::StrCat("the name ", Quoted(name), " ", fault));
  }
  absl::flat_hash_set<std::string> utilities;
  for (const UtilityTable& utility : network.utilities) {
    if (!network.variables_by_name.contains(utility.name) && utilities.insert(utility.name).second)
      continue;
    return absl::InvalidArgumentError("the utility " + Quoted(utility.name) +
                                      " shares its name with another node");
  }
  return absl::OkStatus();
}

void NameTheUnnamed(Model& network, std::vector<std::string>& notes) {
  for (size_t i = 0; i < network.utilities.size(); ++i) {
    if (network.utilities[i].name.empty()) network.utilities[i].name = absl::StrCat("utility", i);
  }
  if (network.named()) return;
  // Other programs take a number as a state's name, but not as a variable's.
  notes.emplace_back("the model has no names, so its variables are v0, v1... and states 0, 1...");
  for (int variable = 0; variable < network.variable_count(); ++variable) {
    network.variable_names.push_back(absl::StrCat("v", variable));
    network.variables_by_name.emplace(network.variable_names.back(), variable);
    std::vector<std::string>& states = network.state_names.emplace_back();
    for (int state = 0; state < network.domains[variable]; ++state)
      states.push_back(std::to_string(state));
  }
}

}  // namespace

absl::StatusOr<Parsed<Model>> AsNamedNetwork(const Model& model) {
  if (model.domains.empty()) return absl::InvalidArgumentError("the model has no variables");
  if (model.costs && model.costs->BoundMatters(model))
    return absl::InvalidArgumentError("the format cannot hold the bound of a cost network");
  if (*std::max_element(model.domains.begin(), model.domains.end()) > NetworkBuilder::kMaxListed) {
    return absl::InvalidArgumentError(absl::StrCat("a variable has more than the limit of ",
                                                   NetworkBuilder::kMaxListed, " named states"));
  }
  Parsed<Model> network = {model};
  network.value.costs.reset();
  BRACKET_RETURN_IF_ERROR(DropConstants(network.value));
  BRACKET_RETURN_IF_ERROR(PutChildrenLast(network.value));
  NameTheUnnamed(network.value, network.warnings);
  BRACKET_RETURN_IF_ERROR(CheckReadable(network.value));
  return network;
}

std::vector<std::string_view> AllNames(const Model& model) {
  std::vector<std::string_view> names(model.variable_names.begin(), model.variable_names.end());
  for (const std::vector<std::string>& states : model.state_names)
    names.insert(names.end(), states.begin(), states.end());
  for (const UtilityTable& utility : model.utilities) names.emplace_back(utility.name);
  return names;
}

}  // namespace bracket
