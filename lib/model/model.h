#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/model/costs.h"
#include "lib/model/factor_graph.h"
#include "lib/model/noisy_max.h"

namespace bracket {

// A variable whose state is chosen. It has no table of its own.
struct Decision {
  int variable = 0;
  Scope informed_by;  // what the diagram says is known when it is made
};

// One term of the utility. Values are finite, of either sign, and laid out as a Factor's.
struct UtilityTable {
  std::string name;
  Scope scope;
  std::vector<double> values;
};

// A factor graph with whatever else its file says.
//
// With decisions or utilities it is an influence diagram. Every variable but the decisions is then
// last in the scope of exactly one factor, whose rows sum to 1, and these factors form no cycle.
struct Model : FactorGraph {
  // All three are empty in a model without names, where the names are the indices.
  std::vector<std::string> variable_names;
  std::vector<std::vector<std::string>> state_names;
  absl::flat_hash_map<std::string, int> variables_by_name;

  std::vector<Decision> decisions;  // by ascending variable
  std::vector<UtilityTable> utilities;

  // These multiply the factors. Each counts as its child's one factor in an influence diagram.
  std::vector<NoisyMax> noisy_nodes;
  std::optional<Costs> costs;  // of a cost network, which has no noisy nodes and no decisions

  // As FactorGraph's, with everything above: names, utilities, noisy nodes and costs.
  int64_t Bytes() const;
  // As FactorGraph's, with the noisy nodes. It does not apply a cost network's bound.
  double LogWeight(std::span<const int> assignment) const;

  bool named() const { return !variable_names.empty(); }
  std::string VariableName(int variable) const;
  std::string StateName(int variable, int state) const;
  // For messages: the name in quotes, or the index.
  std::string Label(int variable) const;
};

}  // namespace bracket
