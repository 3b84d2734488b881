#pragma once

#include <cstdint>
#include <span>
#include <utility>

namespace bracket {

// The product of two tables of plain values with some variables eliminated, as a list of the terms
// x[i] * y[j] that can be positive. They are listed by i, so that a zero in x skips its terms.
struct SparseProduct {
  struct Term {
    uint32_t y, out;
  };
  // So many neighbouring entries of x have so many terms each.
  struct Run {
    uint32_t entries, terms;
  };

  // Each combines the terms into `out`, which the caller has zeroed.
  void Sum(const double* x, const double* y, double* out) const;
  void Max(const double* x, const double* y, double* out) const;

  // From the derivatives of a total by the entries of Sum's output, gives those by x's positive
  // entries, and adds those by y's to `by_y` unless it is null. Others are finite but meaningless.
  void Derive(const double* x, const double* y, const double* by_out, double* by_x,
              double* by_y) const;

  // The entries of x and y whose product is the largest among the terms of entry `out`.
  std::pair<uint32_t, uint32_t> BestTerm(const double* x, const double* y, uint32_t out) const;

  std::span<const Run> runs;
  const Term* terms = nullptr;
};

}  // namespace bracket
