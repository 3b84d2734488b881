#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lib/buckets/sum/arena.h"
#include "lib/buckets/sum/product_tree.h"
#include "lib/kernel/pair_sum.h"

namespace bracket {

enum class SumPasses {
  kTotal,
  kMarginals,   // a second pass down the tree, at twice the cost of the first
  kRecomputed,  // the same, keeping only some tables of the first pass and making the others again
  kFactorBeliefs,  // marginals, and the joint marginal of every factor
};

// A product tree as a list of kernel calls on tables with fixed places in one arena. It depends on
// the factors' scopes alone, and serves every slice.
struct SumProgram {
  // Tables are numbered: the factors, then a constant 1, then the result of each step.
  struct Step {
    int x, y;
    int kernel;
    bool clear = false;  // the result has padding that the kernel does not write
  };
  // The table is the derivative of the total by the factor, dense over its unsliced variables with
  // the last fastest. It is read as soon as its step has run.
  struct Derivative {
    int factor;
    int table;
    std::vector<int> variables;  // whose marginals it gives
  };

  // Empty if stopped first. The tree's tables have fewer than 2^50 entries, and the graph's scopes
  // ascend.
  static std::optional<SumProgram> Make(const FactorGraph& graph, const ProductTree& tree,
                                        SumPasses passes, const Stop& stop);

  // Of the program itself, and of what a run keeps for each table.
  int64_t Bytes() const;

  std::vector<int> sliced;
  std::vector<PairSum> kernels;
  std::vector<Step> steps;
  std::vector<Lifetime> results;  // of each step
  int total_step = 0;
  std::vector<Derivative> derivatives;  // in the order of their tables
  int64_t arena_entries = 0;
};

}  // namespace bracket
