#include "server/model_message.h"

#include <cmath>
#include <limits>

#include "absl/container/flat_hash_set.h"
#include "bracket/v1/bracket.pb.h"
#include "lib/io/source.h"
#include "server/errors.h"

namespace bracket::server {
namespace {

// Errors of these two begin with the rest of the field's path.
absl::Status AddDefinedVariable(const v1::ModelDefinition::Variable& given, Model& model) {
  if (const char* fault = NameFault(given.name()))
    return absl::InvalidArgumentError(absl::StrCat("name: it ", fault));
  if (!model.variables_by_name.emplace(given.name(), model.variable_count()).second)
    return absl::InvalidArgumentError("name: " + Quoted(given.name()) + " is taken");
  if (given.states().empty()) return absl::InvalidArgumentError("states: one is required");
  absl::flat_hash_set<std::string> seen;
  for (const std::string& state : given.states()) {
    if (const char* fault = NameFault(state))
      return absl::InvalidArgumentError(absl::StrCat("states: ", Quoted(state), " ", fault));
    if (!seen.insert(state).second)
      return absl::InvalidArgumentError("states: " + Quoted(state) + " is listed twice");
  }
  model.domains.push_back(given.states_size());
  model.variable_names.push_back(given.name());
  model.state_names.emplace_back(given.states().begin(), given.states().end());
  return absl::OkStatus();
}

absl::Status AddDefinedFactor(const v1::ModelDefinition::Factor& given, Model& model) {
  Factor factor;
  absl::flat_hash_set<int> seen;
  for (const std::string& name : given.variables()) {
    const auto found = model.variables_by_name.find(name);
    if (found == model.variables_by_name.end())
      return absl::InvalidArgumentError("variables: no variable is named " + Quoted(name));
    if (!seen.insert(found->second).second)
      return absl::InvalidArgumentError("variables: " + Quoted(name) + " is listed twice");
    factor.scope.push_back(found->second);
  }
  const bool in_logs = !given.log_values().empty();
  if (in_logs && !given.values().empty())
    return absl::InvalidArgumentError("log_values: give either these or values, not both");
  const char* field = in_logs ? "log_values" : "values";
  const auto& values = in_logs ? given.log_values() : given.values();
  const double size = TableSize(factor.scope, model.domains);
  if (values.size() != size) {
    return absl::InvalidArgumentError(
        absl::StrCat(field, ": there are ", values.size(), ", and the joint states are ", size));
  }
  // No sum of logs may overflow.
  constexpr double kLargestLog = 1e100;
  factor.log_values.reserve(values.size());
  for (const double value : values) {
    const double log_value = in_logs ? value : std::log(value);
    if (log_value != kLogZero && !(std::abs(log_value) <= kLargestLog)) {
      return absl::InvalidArgumentError(absl::StrCat(
          field, "[", factor.log_values.size(), "]: ", value, " must be ",
          in_logs ? "minus infinity, or from -1e100 to 1e100" : "finite and not negative"));
    }
    factor.log_values.push_back(log_value);
  }
  model.factors.push_back(std::move(factor));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Parsed<Model>> ReadModelMessage(std::string_view bytes, std::string_view file_name) {
  const auto invalid = [&](const auto&... parts) {
    return absl::InvalidArgumentError(absl::StrCat(std::string(file_name), ": ", parts...));
  };
  v1::ModelDefinition definition;
  if (bytes.size() > std::numeric_limits<int>::max() ||
      !definition.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    return invalid("this is not a serialised bracket.v1.ModelDefinition");
  }
  if (definition.variables().empty()) return invalid("variables: one is required");
  Model model;
  for (int i = 0; i < definition.variables_size(); ++i) {
    const absl::Status status = AddDefinedVariable(definition.variables(i), model);
    if (!status.ok()) return invalid("variables[", i, "].", status.message());
  }
  for (int i = 0; i < definition.factors_size(); ++i) {
    const absl::Status status = AddDefinedFactor(definition.factors(i), model);
    if (!status.ok()) return invalid("factors[", i, "].", status.message());
  }
  return Parsed<Model>{std::move(model)};
}

}  // namespace bracket::server
