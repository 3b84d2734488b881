#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/kernel/reduction.h"
#include "lib/model/factor_graph.h"
#include "lib/simplify/reindex.h"
#include "lib/simplify/trail.h"

namespace bracket {

// A graph being rewritten. It records each step, and remembers what changed so that rules revisit
// only that. Each variable has one unary table; "factors" here are the wider ones, one to a scope.
class Editor {
 public:
  // Scopes must ascend and hold no variable of one state, as Condition leaves them.
  explicit Editor(FactorGraph graph);

  int variable_count() const { return static_cast<int>(domains_.size()); }
  std::span<const int> domains() const { return domains_; }
  bool present(int variable) const { return present_[variable]; }
  // Every assignment has weight zero. Further edits are pointless, and harmless.
  bool impossible() const { return log_constant_ == kLogZero; }
  const std::vector<double>& unary(int variable) const { return unaries_[variable]; }
  // Indices only grow. A factor that was taken has an empty scope.
  int factor_count() const { return static_cast<int>(factors_.size()); }
  const Factor& factor(int index) const { return factors_[index]; }
  // The factors that hold the variable; valid until the next edit.
  const std::vector<int>& FactorsOf(int variable);
  // At least the size of FactorsOf(variable), at no cost.
  int ListedFactors(int variable) const { return static_cast<int>(factors_of_[variable].size()); }
  // The other variables of those factors, ascending. Empty if there are over `most`.
  std::optional<Scope> Neighbours(int variable, int most);

  // Marks a variable whose marginal is wanted. Whichever is substituted for it inherits the mark.
  void Want(int variable) { wanted_[variable] = true; }
  bool wanted(int variable) const { return wanted_[variable]; }

  // Multiplies the graph by a table of any arity over an ascending scope.
  void Add(Factor factor);
  // Divides a factor out of the graph.
  Factor Take(int index);
  // Multiplies factor `index` into a wider one that covers its scope.
  void Absorb(int index, int into);
  // Deletes all but these ascending states. A variable left with one state leaves the graph.
  void Keep(int variable, std::vector<int> states);
  // Drops `variable`, which is in states[s] whenever `leader` is in s.
  void Substitute(int variable, int leader, std::vector<int> states);
  // Replaces the variable's tables by their reduction over it.
  void Eliminate(int variable, Reduction reduction);

  // What changed since it was last returned, oldest first. At first, everything.
  std::optional<int> NextChangedFactor();
  std::optional<int> NextChangedVariable();

  // The variables that are left, numbered from zero. An impossible graph has none.
  Simplified Finish() &&;

 private:
  class Queue {
   public:
    void Push(int item);
    std::optional<int> Pop();

   private:
    std::deque<int> items_;
    std::vector<bool> queued_;
  };

  void Touch(int index);
  // Takes the variable's tables, the unary one included.
  std::vector<Factor> TakeAll(int variable);
  // Puts them back with `variable` in states[s] for state s of `leader`, or with `leader` -1 fixed
  // in states[0]. `domains_` still describes the old tables.
  std::vector<Factor> Rewrite(int variable, int leader, std::span<const int> states);

  std::vector<int> domains_;
  std::vector<bool> present_;
  std::vector<bool> wanted_;
  std::vector<std::vector<double>> unaries_;
  std::vector<Factor> factors_;
  std::vector<std::vector<int>> factors_of_;   // may still list factors that were taken
  absl::flat_hash_map<size_t, int> by_scope_;  // by its hash; a clash only misses a merge
  long double log_constant_;
  Queue changed_factors_;
  Queue changed_variables_;
  Reindexer reindexer_;
  Trail trail_;
};

}  // namespace bracket
