#include "lib/kernel/sparse_product.h"

#include <algorithm>
#include <type_traits>

namespace bracket {
namespace {

using Term = SparseProduct::Term;

// Calls `visit(i, terms, count)` for each entry i of x. The commonest counts come as constants,
// which unrolls the loops over them.
template <typename Visit>
inline void ForEachEntry(const SparseProduct& product, const Visit& visit) {
  const Term* terms = product.terms;
  uint32_t i = 0;
  for (const SparseProduct::Run& run : product.runs) {
    const auto sweep = [&](auto count) {
      for (const uint32_t end = i + run.entries; i < end; ++i, terms += count)
        visit(i, terms, count);
    };
    switch (run.terms) {
      case 1:
        sweep(std::integral_constant<uint32_t, 1>());
        break;
      case 2:
        sweep(std::integral_constant<uint32_t, 2>());
        break;
      case 3:
        sweep(std::integral_constant<uint32_t, 3>());
        break;
      case 4:
        sweep(std::integral_constant<uint32_t, 4>());
        break;
      default:
        sweep(run.terms);
    }
  }
}

template <typename Combine>
inline void CombineTerms(const SparseProduct& product, const double* x, const double* y,
                         double* out, const Combine& combine) {
  ForEachEntry(product, [&](uint32_t i, const Term* terms, auto count) {
    const double value = x[i];
    if (value == 0) return;
    for (uint32_t t = 0; t < count; ++t)
      out[terms[t].out] = combine(out[terms[t].out], value * y[terms[t].y]);
  });
}

template <bool kByY>
void DeriveTerms(const SparseProduct& product, const double* x, const double* y,
                 const double* by_out, double* by_x, double* by_y) {
  ForEachEntry(product, [&](uint32_t i, const Term* terms, auto count) {
    const double value = x[i];
    double sum = 0;
    if (value != 0) {
      for (uint32_t t = 0; t < count; ++t) {
        const double derivative = by_out[terms[t].out];
        sum += derivative * y[terms[t].y];
        if constexpr (kByY) by_y[terms[t].y] += derivative * value;
      }
    }
    by_x[i] = sum;
  });
}

}  // namespace

void SparseProduct::Sum(const double* x, const double* y, double* out) const {
  CombineTerms(*this, x, y, out, [](double a, double b) { return a + b; });
}

void SparseProduct::Max(const double* x, const double* y, double* out) const {
  CombineTerms(*this, x, y, out, [](double a, double b) { return std::max(a, b); });
}

void SparseProduct::Derive(const double* x, const double* y, const double* by_out, double* by_x,
                           double* by_y) const {
  (by_y != nullptr ? DeriveTerms<true> : DeriveTerms<false>)(*this, x, y, by_out, by_x, by_y);
}

std::pair<uint32_t, uint32_t> SparseProduct::BestTerm(const double* x, const double* y,
                                                      uint32_t out) const {
  std::pair<uint32_t, uint32_t> best;
  double most = 0;
  ForEachEntry(*this, [&](uint32_t i, const Term* entry_terms, auto count) {
    if (count > 2 && x[i] == 0) return;
    for (uint32_t t = 0; t < count; ++t) {
      if (entry_terms[t].out != out || x[i] * y[entry_terms[t].y] <= most) continue;
      best = {i, entry_terms[t].y};
      most = x[i] * y[best.second];
    }
  });
  return best;
}

}  // namespace bracket
