#pragma once

#include <span>
#include <vector>

#include "absl/status/status.h"
#include "lib/model/model.h"
#include "lib/solve/query.h"

namespace bracket {

// An influence diagram under a query's evidence. An observed decision counts as already made.
class Diagram {
 public:
  // The part of the diagram that the distribution of some variables, given the evidence, depends
  // on: their ancestors and those of the evidence.
  struct Ancestry {
    FactorGraph graph;           // not yet conditioned; it starts with the variables asked for
    Evidence evidence;           // sorted
    std::vector<int> variables;  // the model's, behind each of the graph's
    std::vector<int> open;       // the graph's variables that are decisions still to be made
  };

  // Both must outlive it, and the evidence must be valid. Ancestries need a model without noisy
  // nodes.
  Diagram(const Model& model, const Evidence& evidence);

  bool observed(int variable) const { return observed_[variable] >= 0; }
  // `variables` are distinct.
  Ancestry AncestryOf(std::span<const int> variables) const;
  // A state for each decision: the observed one, or else the first.
  Assignment DefaultChoice() const;

 private:
  const Model& model_;
  const Evidence& evidence_;
  std::vector<int> table_of_;  // -1 for a decision
  std::vector<int> observed_;  // -1 if not
};

// INVALID_ARGUMENT, naming the variables, if the model's decisions leave the query without its
// usual meaning. The evidence must be valid.
absl::Status CheckDecisions(const Model& model, const Query& query);

}  // namespace bracket
