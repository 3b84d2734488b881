#pragma once

#include <optional>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/buckets/cycles/frustrated_cycles.h"
#include "lib/model/factor_graph.h"
#include "lib/runtime/random.h"
#include "lib/runtime/stop.h"

namespace bracket {

// Cost shifting over frustrated cycles, for the MPE of a graph of two-state variables.
//
// Log weight is a linear function of the products of spins within each factor. Relaxing those to
// [-1, 1] gives a linear programme, whose rows say that no factor entry has negative probability
// and that no cycle is frustrated. Rows are added as they are violated. The method of multipliers
// solves it, which unlike coordinate ascent does not stall; any multipliers give a valid bound.
class CycleRelaxation {
 public:
  // Whether all variables have two states and all factors are narrow.
  static bool Applies(const FactorGraph& graph);
  static double Bytes(const FactorGraph& graph);

  // Scopes must ascend.
  CycleRelaxation(const FactorGraph& graph, uint64_t seed);

  // Adds violated rows and then moves the multipliers. Returns whether that round came to its end;
  // if not, the next call continues it.
  bool Advance(const Stop& stop);

  double LogBound() const { return best_bound_; }
  Assignment Round() const { return finder_->Round(means_); }
  // Tables of zeros and ones, over one or two variables, that every assignment above `floor` meets.
  std::vector<Factor> Implied(double floor) const;

 private:
  using Term = CycleFinder::Term;
  // The sum of its signed terms is at most `limit`, or equal to it.
  struct Row {
    uint32_t first;
    uint32_t length;
    float limit;
    bool equality;
    int idle;  // rounds since its multiplier was last positive
    double multiplier;
  };
  struct Block {
    int arity;
    size_t first;  // in block_products_: the product for each non-empty subset of the scope
  };

  void AddRow(std::span<const Term> terms, float limit, bool equality);
  void EntryRow(const Block& block, int entry, std::vector<Term>& terms) const;
  void AddViolatedEntries();
  void DropIdleRows();
  void SweepRows();
  void UpdateBound();

  std::vector<std::pair<int, int>>
      pairs_;  // the variables of each product; -1 where there are not two
  std::vector<Block> blocks_;
  std::vector<int> block_products_;
  std::vector<double> gains_;  // the objective; the first products are the spins themselves
  double constant_ = 0;
  int variables_ = 0;
  std::optional<CycleFinder> finder_;

  std::vector<Row> rows_;
  std::vector<Term> terms_;
  absl::flat_hash_set<size_t> row_hashes_;
  std::vector<double> means_;    // the centre of the proximal step
  std::vector<double> targets_;  // means_ + step_ * reduced gains, before clipping
  double step_ = 1;
  double best_bound_ = kInfinity;
  std::vector<double> best_reduced_;  // the reduced gains behind best_bound_

  Random random_;
  int reach_ = 8;
  int next_start_ = 0;
  int cycles_found_ = 0;
  int sweeps_done_ = 0;
  int rounds_ = 0;
};

}  // namespace bracket
