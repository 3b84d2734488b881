#include "lib/solve/meu/diagram.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace bracket {

Diagram::Diagram(const Model& model, const Evidence& evidence)
    : model_(model),
      evidence_(evidence),
      table_of_(model.domains.size(), -1),
      observed_(model.domains.size(), -1) {
  for (int index = 0; index < model.factors.size(); ++index)
    table_of_[model.factors[index].scope.back()] = index;
  for (const Observation& seen : evidence) observed_[seen.variable] = seen.state;
}

Diagram::Ancestry Diagram::AncestryOf(std::span<const int> variables) const {
  Ancestry part;
  absl::flat_hash_map<int, int> numbers;
  const auto number = [&](int variable) {
    const auto [entry, fresh] = numbers.try_emplace(variable, part.variables.size());
    if (fresh) part.variables.push_back(variable);
    return entry->second;
  };
  for (const int variable : variables) number(variable);
  for (const Observation& seen : evidence_) number(seen.variable);
  for (int next = 0; next < part.variables.size(); ++next) {
    const int variable = part.variables[next];
    part.graph.domains.push_back(model_.domains[variable]);
    if (observed(variable)) part.evidence.push_back({next, observed_[variable]});
    if (table_of_[variable] >= 0) {
      Factor& table = part.graph.factors.emplace_back(model_.factors[table_of_[variable]]);
      for (int& member : table.scope) member = number(member);
    } else if (!observed(variable)) {
      part.open.push_back(next);
    }
  }
  return part;
}

Assignment Diagram::DefaultChoice() const {
  Assignment choice;
  choice.reserve(model_.decisions.size());
  for (const Decision& decision : model_.decisions)
    choice.push_back(std::max(0, observed_[decision.variable]));
  return choice;
}

namespace {

// For each variable, a decision still to be made that it is downstream of, itself included, or -1.
std::vector<int> OpenDecisionsAbove(const Model& model, const Diagram& diagram) {
  std::vector<int> above(model.domains.size(), -1);
  std::vector<int> reached;
  for (const Decision& decision : model.decisions) {
    if (diagram.observed(decision.variable)) continue;
    above[decision.variable] = decision.variable;
    reached.push_back(decision.variable);
  }
  std::vector<std::vector<int>> children(above.size());
  for (const Factor& table : model.factors) {
    for (const int member : table.scope) children[member].push_back(table.scope.back());
  }
  for (const NoisyMax& node : model.noisy_nodes) {
    for (const int parent : node.parents) children[parent].push_back(node.child);
  }
  for (size_t next = 0; next < reached.size(); ++next) {
    for (const int child : children[reached[next]]) {
      if (above[child] >= 0) continue;
      above[child] = above[reached[next]];
      reached.push_back(child);
    }
  }
  return above;
}

}  // namespace

absl::Status CheckDecisions(const Model& model, const Query& query) {
  const bool meu = query.task == Task::kMeu;
  if (meu && model.utilities.empty()) {
    return absl::InvalidArgumentError(
        "meu needs an influence diagram, and this model has no utility table");
  }
  if (model.decisions.empty()) return absl::OkStatus();
  const Diagram diagram(model, query.evidence);
  const std::vector<int> above = OpenDecisionsAbove(model, diagram);
  for (const Decision& decision : model.decisions) {
    if (meu || diagram.observed(decision.variable)) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("decision ", model.Label(decision.variable),
                     " has no probabilities; observe it to fix it, or ask for meu to choose it"));
  }
  absl::Status status;
  const auto check_upstream = [&](const char* field, int variable) {
    if (above[variable] < 0) return;
    status.Update(absl::InvalidArgumentError(
        absl::StrCat(field, ": ", model.Label(variable),
                     above[variable] == variable ? " is" : " is downstream of", " decision ",
                     model.Label(above[variable]),
                     ", which is still to be made; that has no agreed meaning, so drop the "
                     "evidence or observe the decision too")));
  };
  for (const Observation& seen : query.evidence) check_upstream("evidence", seen.variable);
  for (const Likelihood& soft : query.likelihoods) check_upstream("likelihoods", soft.variable);
  if (!status.ok()) return status;
  for (const Decision& decision : model.decisions) {
    if (diagram.observed(decision.variable)) continue;
    for (const int known : decision.informed_by) {
      // Decisions are chosen together, so each may know the others.
      if (diagram.observed(known) || above[known] == known) continue;
      return absl::InvalidArgumentError(absl::StrCat(
          "decision ", model.Label(decision.variable), " depends on ", model.Label(known),
          ", which is not yet observed; that asks for a policy, and meu chooses one state for each "
          "decision"));
    }
  }
  return absl::OkStatus();
}

}  // namespace bracket
