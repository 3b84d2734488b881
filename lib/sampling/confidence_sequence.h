#pragma once

#include <cstdint>

#include "lib/model/factor_graph.h"

namespace bracket {

// The mean of independent, identically distributed values in [0, 1], given as logs, with an
// interval that holds at every count at once with the stated confidence.
class ConfidenceSequence {
 public:
  struct LogInterval {
    double lower = kLogZero;
    double upper = 0;
  };

  // `confidence` is in (0, 1).
  explicit ConfidenceSequence(double confidence) : risk_(1 - confidence) {}

  void Add(double log_value);
  // Never wider than an earlier reading.
  LogInterval Read();

  int64_t count() const { return count_; }
  double log_mean() const;
  // How many equal values would give a mean as steady: (sum of values)^2 / (sum of squares).
  double effective_count() const { return sum_ > 0 ? sum_ * sum_ / squares_ : 0; }

 private:
  double BernsteinRadius(double risk) const;
  double LogLowerBySquares(double risk) const;

  double risk_;
  int64_t count_ = 0;
  // Sums are relative to the largest value, which may be far below the smallest double.
  double log_largest_ = kLogZero;
  double sum_ = 0;
  double squares_ = 0;
  double surprise_ = 0;  // the squared distances of the values from the mean of those before them
  LogInterval interval_;
};

}  // namespace bracket
