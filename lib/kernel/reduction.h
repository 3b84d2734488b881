#pragma once

#include <algorithm>

#include "lib/model/factor_graph.h"

namespace bracket {

// How tables are combined and a variable is eliminated.
struct Reduction {
  enum class Kind {
    kMax,        // add logs, take the largest
    kMin,        // add logs, take the smallest
    kPowerSum,   // add logs, take weight * log(sum(exp(value / weight)))
    kLinearSum,  // multiply plain values and add them; the caller rules out under- and overflow
  };
  Kind kind = Kind::kMax;
  double weight = 0;  // of kPowerSum: not zero, and negative for the reverse Hölder bound

  static Reduction Max() { return {Kind::kMax}; }
  static Reduction Min() { return {Kind::kMin}; }
  static Reduction LogSum() { return {Kind::kPowerSum, 1}; }
  static Reduction Linear() { return {Kind::kLinearSum}; }
  // The power sum, or its limit at zero.
  static Reduction Weighted(double weight) {
    return weight == 0 ? Max() : Reduction{Kind::kPowerSum, weight};
  }
};

// The extremes of the positive entries that a kLinearSum wrote. Other reductions leave it empty.
struct PositiveRange {
  double least = kInfinity;
  double most = 0;

  void Include(const PositiveRange& other) {
    least = std::min(least, other.least);
    most = std::max(most, other.most);
  }
};

}  // namespace bracket
