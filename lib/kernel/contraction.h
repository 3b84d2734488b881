#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "lib/kernel/reduction.h"
#include "lib/kernel/sweep.h"
#include "lib/model/factor_graph.h"
#include "lib/runtime/resources.h"

namespace bracket {

// The shape of an input table. Without strides it is dense, last variable fastest. With them it
// can be a slice of a larger table: leave the fixed variables out and offset the pointer.
struct Layout {
  std::span<const int> scope;
  std::span<const int64_t> strides = {};
};

// A plan for combining tables and eliminating every variable that the output lacks, without ever
// holding the joint table. Make it once and run it on any tables of those shapes. Thread-safe.
//
// The output is dense over a scope in ascending order. Inputs may be in any order, but ascending
// ones are fastest, so number the variables in elimination order.
class Contraction {
 public:
  // There is at least one input, and the joint table has fewer than 2^62 entries.
  Contraction(std::span<const int> domains, std::span<const Layout> inputs,
              std::span<const int> output);

  // Runs on this thread, to the end. Allocates nothing unless there are dozens of inputs or a
  // domain in the hundreds.
  void Run(Reduction reduction, const double* const* inputs, double* output) const {
    if (outer_.empty() && !fold_) return sweep_.Run(reduction, inputs, output);
    RunBlocks(reduction, inputs, output, 0, blocks_, nullptr);
  }

  // Runs a large table on idle threads too. False if stopped first.
  bool Run(Reduction reduction, const double* const* inputs, double* output,
           const Resources& resources) const;

  int64_t joint_size() const { return blocks_ * passes_ * sweep_.lanes * sweep_.rows; }
  int64_t Bytes() const;

 private:
  bool RunBlocks(Reduction reduction, const double* const* inputs, double* output, int64_t begin,
                 int64_t end, const Stop* stop) const;

  // The joint table's axes are split four ways. The fastest are the sweep's lanes, and a few
  // eliminated ones its rows. The other eliminated ones make passes, whose results `merge_` joins.
  // The other kept ones make blocks of output. `fold_` eliminates those that are among the lanes.
  Sweep sweep_;
  std::unique_ptr<Sweep> merge_;
  std::unique_ptr<Sweep> fold_;
  int64_t blocks_ = 1;
  int64_t passes_ = 1;
  // The axes of the passes and then of the blocks, fastest first: a size, then each input's stride.
  std::vector<int64_t> outer_;
};

}  // namespace bracket
