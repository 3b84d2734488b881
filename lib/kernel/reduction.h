#pragma once

namespace bracket {

// How tables are combined and a variable is eliminated.
struct Reduction {
  enum class Kind {
    kMax,       // add logs, take the largest
    kMin,       // add logs, take the smallest
    kPowerSum,  // add logs, take weight * log(sum(exp(value / weight)))
  };
  Kind kind = Kind::kMax;
  double weight = 0;  // of kPowerSum: not zero, and negative for the reverse Hölder bound

  static Reduction Max() { return {Kind::kMax}; }
  static Reduction Min() { return {Kind::kMin}; }
  static Reduction LogSum() { return {Kind::kPowerSum, 1}; }
  // The power sum, or its limit at zero.
  static Reduction Weighted(double weight) {
    return weight == 0 ? Max() : Reduction{Kind::kPowerSum, weight};
  }
};

}  // namespace bracket
