#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "lib/kernel/sum_tiles.h"
#include "lib/runtime/resources.h"

namespace bracket {

// A plan for multiplying two tables and summing out any number of variables, blocked for registers
// and caches like a matrix product. Where Contraction loads every operand of every product, this
// reuses each load many times; in return the caller lays the tables out for it. Thread-safe.
class PairSum {
 public:
  struct Axis {
    int64_t size = 1;
    Offsets stride;  // zero in a table that lacks the axis; one that the output lacks is summed
  };

  // `lanes` is one more axis: either of size 1, or of a multiple of SumTiles::Width() with stride 1
  // in at least two of the tables and 0 in the other.
  PairSum(std::span<const Axis> axes, Axis lanes);

  // Without `logs`, the caller rules out under- and overflow. Large tables use idle threads too.
  // False if stopped first.
  bool Run(bool logs, const double* x, const double* y, double* out,
           const Resources& resources) const;

  // The products in each sum.
  double terms() const { return terms_; }
  int64_t Bytes() const;

 private:
  // Blocks are counted along `outer_`. With `add_first`, even a block's first pass is added.
  bool RunBlocks(bool logs, bool add_first, const double* x, const double* y, double* out,
                 int64_t begin, int64_t end, const Stop& stop) const;

  SumTiles::Lanes lanes_ = SumTiles::Lanes::kNone;
  bool swapped_ = false;  // the caller's x is the tiles' y
  bool rows_move_y_ = false;
  std::array<int, 4> counts_{};   // of a block's terms, columns, rows and batches
  std::vector<Offsets> offsets_;  // of those, in turn
  std::vector<Axis> outer_;       // fastest first, and the summed ones before the kept
  int64_t passes_ = 1;            // over each block of output
  int64_t blocks_ = 1;            // passes included
  int64_t block_work_ = 1;
  int64_t out_extent_ = 1;
  double terms_ = 1;
};

}  // namespace bracket
