#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "lib/model/factor_graph.h"

namespace bracket {

// A position in, or a step through, the two inputs and the output of a sum of products.
struct Offsets {
  int64_t x = 0;
  int64_t y = 0;
  int64_t out = 0;
};

// The innermost step of a PairSum, in register tiles like those of a matrix product: for each
// batch, row and column, out = sum over the terms of x * y.
struct SumTiles {
  // Which tables are read or written a vector at a time.
  enum class Lanes : uint8_t { kNone, kAll, kXAndOut, kXAndY };

  // The lanes of a vector on this processor.
  static int Width();

  // With `logs` the tables hold logs. With `add` the sums are added to the output.
  void Run(bool logs, bool add, const double* x, const double* y, double* out) const;

  Lanes lanes = Lanes::kNone;
  bool rows_move_y = false;  // then there is one column; otherwise columns do not move x
  std::span<const Offsets> batches, rows, columns, terms;
};

// The extremes of a table's positive entries.
struct PositiveRange {
  double least = kInfinity;
  double most = 0;

  void Include(const PositiveRange& other) {
    least = std::min(least, other.least);
    most = std::max(most, other.most);
  }
};

PositiveRange RangeOf(std::span<const double> values);

}  // namespace bracket
