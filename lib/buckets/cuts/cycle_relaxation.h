#pragma once

#include <optional>
#include <vector>

#include "lib/buckets/cuts/frustrated_cycles.h"
#include "lib/buckets/cuts/spin_program.h"
#include "lib/model/factor_graph.h"

namespace bracket {

// Cost shifting over frustrated cycles, for the MPE of a graph of two-state variables.
//
// Log weight is a linear function of the products of spins within each factor, which become the
// spins of a SpinProgram. Its rows say that no factor entry has negative probability and that no
// cycle is frustrated, and are added as they are violated.
class CycleRelaxation {
 public:
  // Whether all variables have two states and all factors are narrow.
  static bool Applies(const FactorGraph& graph);
  static double Bytes(const FactorGraph& graph) {
    return SpinProgram::Bytes(static_cast<double>(graph.Entries()) / 3);
  }

  // Scopes must ascend.
  CycleRelaxation(const FactorGraph& graph, uint64_t seed);

  // Adds violated rows and then moves the multipliers. Returns whether that round came to its end;
  // if not, the next call continues it.
  bool Advance(const Stop& stop);

  double LogBound() const { return program_->bound(); }
  Assignment Round() const { return finder_->Round(program_->means()); }
  // Tables of zeros and ones, over one or two variables, that every assignment above `floor` meets.
  std::vector<Factor> Implied(double floor) const;

 private:
  struct Block {
    int arity;
    size_t first;  // in block_products_: the product for each non-empty subset of the scope
  };

  std::vector<Term> EntryRow(const Block& block, int entry) const;
  void AddViolatedEntries();

  const int variables_;  // the first products are their spins
  std::vector<CycleFinder::Edge> edges_;
  std::vector<Block> blocks_;
  std::vector<int> block_products_;
  std::optional<CycleFinder> finder_;
  std::optional<SpinProgram> program_;
  int reach_ = 8;
  int next_start_ = 0;
  int cycles_found_ = 0;
};

}  // namespace bracket
