#include "lib/simplify/rules.h"

#include <algorithm>
#include <cmath>

#include "lib/kernel/slice.h"

namespace bracket {
namespace {

bool HasZero(const std::vector<double>& values) {
  return std::find(values.begin(), values.end(), kLogZero) != values.end();
}

// The entries of a table over two of its variables, with the others fixed.
struct Matrix {
  const double* values;
  int rows, columns;
  int64_t row_stride, column_stride;

  double At(int row, int column) const { return values[row * row_stride + column * column_stride]; }

  std::pair<int, int> Pivot() const {
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) {
        if (At(row, column) != kLogZero) return {row, column};
      }
    }
    return {0, 0};
  }

  // Whether each entry is the product of a row's and a column's term.
  bool HasRankOne() const {
    const auto [pivot_row, pivot_column] = Pivot();
    const double pivot = At(pivot_row, pivot_column);
    if (pivot == kLogZero) return true;
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) {
        const double entry = At(row, column);
        const double product = At(row, pivot_column) + (At(pivot_row, column) - pivot);
        if (entry != product && !(std::abs(entry - product) <= 1e-14)) return false;
      }
    }
    return true;
  }
};

bool TrySplit(Editor& editor, int index, int first, int second) {
  const Factor& factor = editor.factor(index);
  const AxisSplit x = SplitAt(factor.scope, editor.domains(), first);
  const AxisSplit y = SplitAt(factor.scope, editor.domains(), second);
  const int64_t middle = x.inner / (y.size * y.inner);
  const auto for_each_matrix = [&](auto visit) {
    for (int64_t a = 0; a < x.outer; ++a) {
      for (int64_t b = 0; b < middle; ++b) {
        for (int64_t c = 0; c < y.inner; ++c) {
          const double* start = &factor.log_values[a * x.size * x.inner + b * y.size * y.inner + c];
          if (!visit(Matrix{start, x.size, y.size, x.inner, y.inner}, a, b, c)) return false;
        }
      }
    }
    return true;
  };
  if (!for_each_matrix([](const Matrix& matrix, auto...) { return matrix.HasRankOne(); })) {
    return false;
  }

  Factor with_x{factor.scope, std::vector<double>(factor.log_values.size() / y.size)};
  Factor with_y{factor.scope, std::vector<double>(factor.log_values.size() / x.size)};
  std::erase(with_x.scope, second);
  std::erase(with_y.scope, first);
  for_each_matrix([&](const Matrix& matrix, int64_t a, int64_t b, int64_t c) {
    const auto [pivot_row, pivot_column] = matrix.Pivot();
    const double pivot = matrix.At(pivot_row, pivot_column);
    for (int row = 0; row < x.size; ++row) {
      with_x.log_values[((a * x.size + row) * middle + b) * y.inner + c] =
          matrix.At(row, pivot_column);
    }
    for (int column = 0; column < y.size; ++column) {
      with_y.log_values[((a * middle + b) * y.size + column) * y.inner + c] =
          pivot == kLogZero ? kLogZero : matrix.At(pivot_row, column) - pivot;
    }
    return true;
  });
  editor.Take(index);
  editor.Add(std::move(with_x));
  editor.Add(std::move(with_y));
  return true;
}

// Deletes the states for which the factor is zero throughout.
bool DropUnsupportedStates(Editor& editor, int index) {
  const Factor& factor = editor.factor(index);
  if (!HasZero(factor.log_values)) return false;
  std::vector<int> supported;
  for (const int variable : factor.scope) {
    const AxisSplit split = SplitAt(factor.scope, editor.domains(), variable);
    supported.clear();
    for (int state = 0; state < split.size; ++state) {
      for (int64_t outer = 0; outer < split.outer; ++outer) {
        const double* run = &factor.log_values[(outer * split.size + state) * split.inner];
        if (std::count(run, run + split.inner, kLogZero) == split.inner) continue;
        supported.push_back(state);
        break;
      }
    }
    if (supported.size() == split.size) continue;
    editor.Keep(variable, std::move(supported));
    return true;
  }
  return false;
}

// Merges the two variables of a factor whose zeros tie their states one to one.
bool MergeEqualVariables(Editor& editor, int index) {
  const Factor& factor = editor.factor(index);
  if (factor.scope.size() != 2) return false;
  const int size = editor.domains()[factor.scope[0]];
  if (size != editor.domains()[factor.scope[1]] || !HasZero(factor.log_values)) return false;
  std::vector<int> forward(size, -1);
  std::vector<int> backward(size, -1);
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column < size; ++column) {
      if (factor.log_values[int64_t{row} * size + column] == kLogZero) continue;
      if (forward[row] >= 0 || backward[column] >= 0) return false;
      forward[row] = column;
      backward[column] = row;
    }
    if (forward[row] < 0) return false;
  }
  const int first = factor.scope[0];
  const int second = factor.scope[1];
  // Rewriting the variable with fewer factors keeps long chains of merges near linear.
  if (editor.FactorsOf(first).size() < editor.FactorsOf(second).size()) {
    editor.Substitute(first, second, std::move(backward));
  } else {
    editor.Substitute(second, first, std::move(forward));
  }
  return true;
}

// Replaces f(x, y, Z) by g(x, Z) h(y, Z) where it is that product, to within rounding.
bool SplitFactor(Editor& editor, int index) {
  const Scope& scope = editor.factor(index).scope;
  for (size_t second = 1; second < scope.size(); ++second) {
    for (size_t first = 0; first < second; ++first) {
      if (TrySplit(editor, index, scope[first], scope[second])) return true;
    }
  }
  return false;
}

// Multiplies the factor and any whose scope it covers, or that covers its scope, into one.
bool AbsorbNestedFactors(Editor& editor, int index) {
  // Nested scopes share two variables, so skipping the long list of a hub rarely misses any.
  constexpr int kMostListed = 64;
  const Scope scope = editor.factor(index).scope;
  for (const int variable : scope) {
    if (editor.ListedFactors(variable) > kMostListed) continue;
    for (const int other : editor.FactorsOf(variable)) {
      const Scope& rival = editor.factor(other).scope;
      if (rival.size() == scope.size()) continue;
      if (std::includes(rival.begin(), rival.end(), scope.begin(), scope.end())) {
        editor.Absorb(index, other);
        return true;
      }
      if (std::includes(scope.begin(), scope.end(), rival.begin(), rival.end())) {
        editor.Absorb(other, index);
        return true;
      }
    }
    if (scope.size() == 2) break;
  }
  return false;
}

}  // namespace

bool DropImpossibleStates(Editor& editor, int variable) {
  const std::vector<double>& unary = editor.unary(variable);
  if (!HasZero(unary)) return false;
  std::vector<int> possible;
  for (int state = 0; state < unary.size(); ++state) {
    if (unary[state] != kLogZero) possible.push_back(state);
  }
  editor.Keep(variable, std::move(possible));
  return true;
}

bool SimplifyFactor(Editor& editor, int factor) {
  return DropUnsupportedStates(editor, factor) || MergeEqualVariables(editor, factor) ||
         SplitFactor(editor, factor) || AbsorbNestedFactors(editor, factor);
}

}  // namespace bracket
