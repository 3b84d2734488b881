#include "tests/fuzz/invariants.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <set>

#include "lib/io/source.h"

namespace bracket::fuzz {
namespace {

void CheckTableShape(const Scope& scope, size_t entries, const Model& model) {
  CheckScope(scope, model.variable_count());
  Require(TableSize(scope, model.domains) == entries, "a table's size fits its scope");
}

void CheckNameList(const std::vector<std::string>& names, size_t count) {
  Require(names.size() == count, "everything has a name");
  for (const std::string& name : names) Require(NameFault(name) == nullptr, "names are text");
  Require(std::set<std::string_view>(names.begin(), names.end()).size() == count,
          "names are distinct");
}

void CheckNames(const Model& model) {
  const size_t count = model.named() ? model.domains.size() : 0;
  CheckNameList(model.variable_names, count);
  Require(model.state_names.size() == count && model.variables_by_name.size() == count,
          "all is named, or nothing");
  for (size_t variable = 0; variable < count; ++variable) {
    CheckNameList(model.state_names[variable], model.domains[variable]);
    const auto found = model.variables_by_name.find(model.variable_names[variable]);
    Require(found != model.variables_by_name.end() && found->second == variable,
            "a name finds its variable");
  }
}

void CheckCosts(const Model& model) {
  const Costs& costs = *model.costs;
  Require(model.noisy_nodes.empty() && model.decisions.empty(), "a cost network has only tables");
  Require(costs.decimals >= 0 && costs.decimals <= Costs::kMaxDecimals, "decimals are in range");
  Require(costs.tables.size() == model.factors.size(), "each factor has costs");
  Require(model.log_constant == costs.LogWeight(costs.constant), "the constants agree");
  for (size_t i = 0; i < costs.tables.size(); ++i) {
    const std::vector<double>& logs = model.factors[i].log_values;
    Require(costs.tables[i].size() == logs.size(), "each entry has a cost");
    for (size_t entry = 0; entry < logs.size(); ++entry) {
      Require(logs[entry] == kLogZero || logs[entry] == costs.LogWeight(costs.tables[i][entry]),
              "a log is minus its cost");
    }
  }
  Require(costs.LeastTotal() > -Costs::kForbidden, "totals fit in 64 bits");
  const Assignment first(model.domains.size());
  Require(costs.Total(model, first) == Costs::kForbidden || model.LogWeight(first) > kLogZero,
          "what beats the bound has weight");
}

void CheckProbabilities(const std::vector<double>& values, double count) {
  Require(values.size() == count, "a noisy node has a row for each state");
  for (const double value : values) {
    Require(std::isfinite(value) && value >= 0, "probabilities are finite and not negative");
  }
}

void CheckNoisyNode(const NoisyMax& node, const Model& model) {
  CheckScope(ScopeOf(node), model.variable_count());
  const double states = model.domains[node.child];
  CheckProbabilities(node.leak, states);
  Require(node.causes.size() == node.parents.size(), "each parent has its rows");
  for (size_t i = 0; i < node.parents.size(); ++i) {
    CheckProbabilities(node.causes[i], states * model.domains[node.parents[i]]);
  }
}

void CheckDiagram(const Model& model) {
  std::vector<int> definitions(model.domains.size());
  for (const Decision& decision : model.decisions) {
    Scope family = decision.informed_by;
    family.push_back(decision.variable);
    CheckScope(family, model.variable_count());
    ++definitions[decision.variable];
  }
  for (const NoisyMax& node : model.noisy_nodes) ++definitions[node.child];
  for (const Factor& factor : model.factors) {
    Require(!factor.scope.empty(), "a diagram's factor has a child");
    ++definitions[factor.scope.back()];
    const int states = model.domains[factor.scope.back()];
    for (auto row = factor.log_values.begin(); row != factor.log_values.end(); row += states) {
      const double sum = std::accumulate(
          row, row + states, 0.0, [](double so_far, double log) { return so_far + std::exp(log); });
      Require(std::abs(sum - 1) < 1e-9, "a diagram's rows sum to 1");
    }
  }
  for (const int count : definitions) Require(count == 1, "a diagram defines each variable once");
  for (const UtilityTable& utility : model.utilities) {
    CheckTableShape(utility.scope, utility.values.size(), model);
    for (const double value : utility.values) Require(std::isfinite(value), "utilities are finite");
  }
}

}  // namespace

void Require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "broken: %s\n", rule);
  std::abort();
}

void CheckMessage(std::string_view message, std::string_view file_name) {
  Require(message.starts_with(file_name) && NameFault(message) == nullptr,
          std::string(message).c_str());
}

void CheckRefusal(const absl::Status& status, std::string_view file_name) {
  Require(absl::IsInvalidArgument(status) || absl::IsResourceExhausted(status),
          "a refusal blames the file or its size");
  CheckMessage(std::string(status.message()), file_name);
}

void CheckScope(const Scope& scope, int variable_count) {
  for (const int variable : scope) {
    Require(variable >= 0 && variable < variable_count, "variables are in range");
  }
  Require(std::set<int>(scope.begin(), scope.end()).size() == scope.size(),
          "variables are distinct");
}

void CheckModel(const Model& model) {
  for (const int domain : model.domains) Require(domain >= 1, "a variable has a state");
  Require(model.log_constant < kInfinity, "the constant is a log");
  for (const Factor& factor : model.factors) {
    CheckTableShape(factor.scope, factor.log_values.size(), model);
    for (const double log : factor.log_values) Require(log < kInfinity, "no log is NaN or +inf");
  }
  CheckNames(model);
  if (model.costs) CheckCosts(model);
  for (const NoisyMax& node : model.noisy_nodes) CheckNoisyNode(node, model);
  if (!model.decisions.empty() || !model.utilities.empty()) CheckDiagram(model);
}

}  // namespace bracket::fuzz
