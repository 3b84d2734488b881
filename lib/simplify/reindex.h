#pragma once

#include <span>
#include <vector>

#include "lib/model/evidence.h"
#include "lib/model/factor_graph.h"

namespace bracket {

// Copies a table under other variables: the one routine that permutes, slices and substitutes.
class Reindexer {
 public:
  // Starts on a new table, which must outlive Finish().
  void Start(const Factor& source, std::span<const int> domains);
  // The source's variable at `position` stays in `state`.
  void Fix(int position, int state);
  // It follows `variable`, state for state.
  void Rename(int position, int variable);
  // It is in states[s] when `variable` is in s. Several positions may follow one variable.
  void Follow(int position, int variable, std::span<const int> states);
  // The copy, over the followed variables in ascending order.
  Factor Finish();

 private:
  struct Axis {
    int variable;
    int size;
    int first;  // in offsets_
  };
  int64_t* OffsetsOf(int variable, int size);
  double* Copy(size_t axis, const double* from, double* to) const;

  const double* values_ = nullptr;
  std::vector<int> sizes_;
  std::vector<int64_t> strides_;
  std::vector<Axis> axes_;
  std::vector<int64_t> offsets_;
};

// The graph with the evidence applied, under the same variable numbers. Observed variables have one
// state, and no variable of one state is in any scope. Scopes ascend, and none is empty.
FactorGraph Condition(const FactorGraph& graph, const Evidence& evidence);

// Turns an assignment of Condition(graph, evidence) into one of the graph.
Assignment WithEvidence(Assignment assignment, const Evidence& evidence);

// The graph with order[i] renamed to i, ascending scopes, and every variable in some factor: the
// form that buckets and search work on.
FactorGraph Renumber(const FactorGraph& graph, std::span<const int> order);

// Turns an assignment of Renumber(graph, order) into one of the graph.
Assignment Unnumber(std::span<const int> assignment, std::span<const int> order);

// For each variable, its place in `order`.
std::vector<int> PositionsOf(std::span<const int> order);

}  // namespace bracket
