#include "lib/model/model.h"

#include <algorithm>

#include "absl/strings/numbers.h"

namespace bracket {
namespace {

std::optional<int> IndexNamed(const std::string& name, int count) {
  int index = 0;
  if (!absl::SimpleAtoi(name, &index) || index < 0 || index >= count) return std::nullopt;
  return index;
}

}  // namespace

std::string Model::VariableName(int variable) const {
  return named() ? variable_names[variable] : std::to_string(variable);
}

std::string Model::StateName(int variable, int state) const {
  return named() ? state_names[variable][state] : std::to_string(state);
}

std::string Model::Label(int variable) const {
  return named() ? '"' + variable_names[variable] + '"' : std::to_string(variable);
}

std::optional<int> Model::FindVariable(const std::string& name) const {
  const auto found = variables_by_name.find(name);
  return found != variables_by_name.end() ? found->second : IndexNamed(name, variable_count());
}

std::optional<int> Model::FindState(int variable, const std::string& name) const {
  if (named()) {
    const std::vector<std::string>& names = state_names[variable];
    const auto found = std::find(names.begin(), names.end(), name);
    if (found != names.end()) return static_cast<int>(found - names.begin());
  }
  return IndexNamed(name, domains[variable]);
}

}  // namespace bracket
