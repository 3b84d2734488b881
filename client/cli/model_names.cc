#include "client/cli/model_names.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "server/errors.h"
#include "server/names.h"

namespace bracket::cli {

absl::StatusOr<Model> AskNames(Client& client, const std::string& model) {
  BRACKET_ASSIGN_OR_RETURN(const auto variables, client.ListVariables(model, {}));
  Model names;
  for (const Client::Variable& variable : variables) {
    names.domains.push_back(variable.state_count());
    if (variable.states().empty()) continue;
    names.variables_by_name.emplace(variable.name(), names.variable_names.size());
    names.variable_names.push_back(variable.name());
    names.state_names.emplace_back(variable.states().begin(), variable.states().end());
  }
  return names;
}

absl::StatusOr<v1::Observation> SplitObservation(const std::string& text, const Model& names) {
  server::NameFinder finder(names);
  size_t likeliest = text.find('=');
  std::vector<size_t> fitting;
  for (size_t at = likeliest; names.named() && at != std::string::npos;
       at = text.find('=', at + 1)) {
    const absl::StatusOr<int> variable = finder.Variable(text.substr(0, at));
    if (!variable.ok()) continue;
    likeliest = at;
    if (finder.State(*variable, text.substr(at + 1)).ok()) fitting.push_back(at);
  }
  if (fitting.size() > 1) {
    return absl::InvalidArgumentError(absl::StrCat(
        "observations: ", Quoted(text), " can be a state of ", Quoted(text.substr(0, fitting[0])),
        " or of ", Quoted(text.substr(0, fitting[1])), "; give the variable's index"));
  }
  const size_t equals = fitting.empty() ? likeliest : fitting.front();
  v1::Observation observation;
  observation.set_variable(text.substr(0, equals));
  observation.set_state(text.substr(equals + 1));
  return observation;
}

std::vector<std::string> SplitVariables(const std::string& text, const Model& names) {
  absl::flat_hash_set<std::string> with_commas;
  size_t most_pieces = 1;
  for (const std::string& name : names.variable_names) {
    const size_t commas = std::count(name.begin(), name.end(), ',');
    if (commas > 0) with_commas.insert(server::FoldName(name));
    most_pieces = std::max(most_pieces, commas + 1);
  }
  const std::vector<std::string> pieces = absl::StrSplit(text, ',', absl::AllowEmpty());
  std::vector<std::string> variables;
  for (const std::string *next = pieces.data(), *end = next + pieces.size(); next != end;) {
    size_t count = std::min<size_t>(most_pieces, end - next);
    const auto joined = [&] { return absl::StrJoin(next, next + count, ","); };
    while (count > 1 && !with_commas.contains(server::FoldName(joined()))) --count;
    if (count > 1 || !next->empty() || pieces.size() == 1) variables.push_back(joined());
    next += count;
  }
  return variables;
}

}  // namespace bracket::cli
