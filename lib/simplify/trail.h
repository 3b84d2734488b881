#pragma once

#include <span>
#include <variant>
#include <vector>

#include "lib/model/factor_graph.h"

namespace bracket {

// The steps that made a graph smaller, in order, under its source's variable numbers.
struct Trail {
  // The variable's state s was states[s] before this step.
  struct Restriction {
    int variable;
    int size_before;
    std::vector<int> states;
  };
  // The variable was dropped, being in states[s] whenever `leader` is in s.
  struct Substitution {
    int variable;
    int leader;
    std::vector<int> states;
  };
  // The variable was eliminated from the product of these factors.
  struct Elimination {
    int variable;
    std::vector<Factor> factors;
  };

  std::vector<std::variant<Restriction, Substitution, Elimination>> steps;
  std::vector<int> final_domains;  // of each source variable, when it left or at the end
  std::vector<int> survivors;      // the source variable behind each variable of the small graph

  // The best assignment of the source that extends one of the small graph. If every Elimination
  // took the maximum, the two have the same weight.
  Assignment Lift(std::span<const int> assignment) const;

  // The small graph's part of a source assignment. A state that was deleted becomes -1.
  Assignment Project(std::span<const int> assignment) const;

  int64_t Bytes() const;
};

struct Simplified {
  FactorGraph graph;  // factor v is the only one on variable v alone; scopes ascend
  Trail trail;
};

}  // namespace bracket
